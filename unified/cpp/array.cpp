// The members of af::array, apart from indexing and arithmetic.
#include <af/algorithm.h>
#include <af/arith.h>
#include <af/array.h>
#include <af/blas.h>
#include <af/data.h>
#include <af/internal.h>

#include <atomic>
#include <memory>
#include <vector>

#include "common/type.hpp"
#include "cpp/call.hpp"
#include "cpp/host_types.hpp"
#include "system/text.hpp"

using namespace anyfire::cpp;

namespace af {
namespace {

// A null handle stands for an empty array, and get() replaces it even in a const array that
// threads share.
af_array load(af_array& handle) { return std::atomic_ref(handle).load(std::memory_order_acquire); }

af_array fromPointer(const dim4& dims, const void* data, dtype type, source src) {
    switch (src) {
        case afHost: return ask(af_create_array, data, AF_MAX_DIMS, dims.get(), type);
        case afDevice:
            return ask(af_device_array, const_cast<void*>(data), AF_MAX_DIMS, dims.get(), type);
    }
    fail(AF_ERR_ARG,
         "af::array: argument 'src': got " + std::to_string(src) + ", wanted afHost or afDevice");
}

void requireType(const char* function, dtype actual, dtype requested) {
    if (actual != requested) {
        fail(AF_ERR_TYPE,
             anyfire::text(
                 "{}: the array holds {}, but T is the host type of {}; convert with as() first",
                 function, anyfire::nameOf(actual), anyfire::nameOf(requested)));
    }
}

}  // namespace

array::array() : handle_(nullptr) {}

array::array(af_array handle) : handle_(handle) {}

array::array(const array& other) : handle_(load(other.handle_)) {
    if (handle_ != nullptr) {
        handle_ = ask(af_retain_array, handle_);
    }
}

array::array(array&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}

array::~array() {
    if (handle_ != nullptr) {
        af_release_array(handle_);
    }
}

array& array::operator=(const array& rhs) {
    if (this != &rhs) {
        *this = array(rhs);
    }
    return *this;
}

array& array::operator=(array&& other) noexcept {
    set(std::exchange(other.handle_, nullptr));
    return *this;
}

void array::set(af_array handle) {
    if (handle != handle_) {
        const array old(std::exchange(handle_, handle));
    }
}

af_array array::get() const {
    af_array handle = load(handle_);
    if (handle == nullptr) {
        array empty(dim4(0), f32);
        if (std::atomic_ref(handle_).compare_exchange_strong(handle, empty.handle_)) {
            handle = std::exchange(empty.handle_, nullptr);
        }
    }
    return handle;
}

af_array array::get() { return std::as_const(*this).get(); }

array::array(const dim4& dims, dtype ty)
    : handle_(ask(af_create_handle, AF_MAX_DIMS, dims.get(), ty)) {}
array::array(dim_t d0, dtype ty) : array(dim4(d0), ty) {}
array::array(dim_t d0, dim_t d1, dtype ty) : array(dim4(d0, d1), ty) {}
array::array(dim_t d0, dim_t d1, dim_t d2, dtype ty) : array(dim4(d0, d1, d2), ty) {}
array::array(dim_t d0, dim_t d1, dim_t d2, dim_t d3, dtype ty) : array(dim4(d0, d1, d2, d3), ty) {}

template <typename Host>
array::array(const dim4& dims, const Host* data, source src)
    : handle_(fromPointer(dims, data, elementType<Host>(), src)) {}

template <typename Host>
array::array(dim_t d0, const Host* data, source src) : array(dim4(d0), data, src) {}

template <typename Host>
array::array(dim_t d0, dim_t d1, const Host* data, source src) : array(dim4(d0, d1), data, src) {}

template <typename Host>
array::array(dim_t d0, dim_t d1, dim_t d2, const Host* data, source src)
    : array(dim4(d0, d1, d2), data, src) {}

template <typename Host>
array::array(dim_t d0, dim_t d1, dim_t d2, dim_t d3, const Host* data, source src)
    : array(dim4(d0, d1, d2, d3), data, src) {}

af_array array::fromList(const dim4& dims, const void* values, size_t count, int type) {
    if (dims.elements() > static_cast<dim_t>(count)) {
        fail(AF_ERR_SIZE, "af::array: got a list of " + std::to_string(count) + " values, wanted " +
                              std::to_string(dims.elements()));
    }
    return fromPointer(dims, values, static_cast<dtype>(type), afHost);
}

array::array(const array& in, const dim4& dims) : array(moddims(in, dims)) {}

array::array(const array& in, dim_t d0, dim_t d1, dim_t d2, dim_t d3)
    : array(in, dim4(d0, d1, d2, d3)) {}

dim4 array::dims() const {
    dim4 shape;
    call(af_get_dims, &shape[0], &shape[1], &shape[2], &shape[3], *this);
    return shape;
}

dim_t array::dims(unsigned dim) const {
    if (dim >= AF_MAX_DIMS) {
        fail(AF_ERR_ARG,
             "af::array::dims: argument 'dim': got " + std::to_string(dim) + ", wanted 0 to 3");
    }
    return dims()[dim];
}

dtype array::type() const { return ask(af_get_type, *this); }
unsigned array::numdims() const { return ask(af_get_numdims, *this); }
dim_t array::elements() const { return ask(af_get_elements, *this); }
size_t array::bytes() const { return elements() * getSizeOf(type()); }
size_t array::allocated() const { return ask(af_get_allocated_bytes, *this); }
bool array::isempty() const { return ask(af_is_empty, *this); }
bool array::isscalar() const { return ask(af_is_scalar, *this); }
bool array::isvector() const { return ask(af_is_vector, *this); }
bool array::iscolumn() const { return ask(af_is_column, *this); }
bool array::isrow() const { return ask(af_is_row, *this); }
bool array::issparse() const { return ask(af_is_sparse, *this); }
bool array::isbool() const { return ask(af_is_bool, *this); }
bool array::isinteger() const { return ask(af_is_integer, *this); }
bool array::isfloating() const { return ask(af_is_floating, *this); }
bool array::isrealfloating() const { return ask(af_is_realfloating, *this); }
bool array::iscomplex() const { return ask(af_is_complex, *this); }
bool array::ishalf() const { return ask(af_is_half, *this); }
bool array::issingle() const { return ask(af_is_single, *this); }
bool array::isdouble() const { return ask(af_is_double, *this); }
int array::nonzeros() const { return count<int>(*this); }

void array::host(void* data) const { call(af_get_data_ptr, data, *this); }

template <typename Host>
Host* array::host() const {
    requireType("af::array::host<T>", type(), elementType<Host>());
    std::unique_ptr<void, af_err (*)(void*)> data(ask(af_alloc_host, bytes()), af_free_host);
    host(data.get());
    return static_cast<Host*>(data.release());
}

template <typename Host>
Host array::scalar() const {
    requireType("af::array::scalar<T>", type(), elementType<Host>());
    // A b8 element may hold any byte, and a bool may not.
    std::conditional_t<std::is_same_v<Host, bool>, char, Host> value{};
    call(af_get_scalar, &value, *this);
    return value;
}

template <typename Host>
void array::write(const Host* data, size_t bytes, source src) {
    call(af_write_array, *this, data, bytes, src);
}

template <typename Host>
Host* array::device() const {
    return static_cast<Host*>(ask(af_get_device_ptr, *this));
}

void array::lock() const { call(af_lock_array, *this); }
void array::unlock() const { call(af_unlock_array, *this); }
bool array::isLocked() const { return ask(af_is_locked_array, *this); }

void array::eval() const { call(af_eval, *this); }
array array::copy() const { return make(af_copy_array, *this); }
const array array::as(dtype type) const { return make(af_cast, *this, type); }
array array::T() const { return transpose(*this); }
array array::H() const { return transpose(*this, true); }

void eval(int num, array** arrays) {
    std::vector<af_array> handles;
    for (int i = 0; i < num; ++i) {
        if (arrays == nullptr || arrays[i] == nullptr) {
            fail(AF_ERR_ARG, "af::eval: argument 'arrays': got a null pointer");
        }
        handles.push_back(arrays[i]->get());
    }
    call(af_eval_multiple, num, handles.data());
}

void setManualEvalFlag(bool flag) { call(af_set_manual_eval_flag, flag); }
bool getManualEvalFlag() { return ask(af_get_manual_eval_flag); }

#define INSTANTIATE(Host)                                                         \
    template AFAPI array::array(const dim4&, const Host*, source);                \
    template AFAPI array::array(dim_t, const Host*, source);                      \
    template AFAPI array::array(dim_t, dim_t, const Host*, source);               \
    template AFAPI array::array(dim_t, dim_t, dim_t, const Host*, source);        \
    template AFAPI array::array(dim_t, dim_t, dim_t, dim_t, const Host*, source); \
    template AFAPI Host* array::host() const;                                     \
    template AFAPI Host array::scalar() const;                                    \
    template AFAPI Host* array::device() const;                                   \
    template AFAPI void array::write(const Host*, size_t, source);
ANYFIRE_FOR_EACH_HOST_TYPE(INSTANTIATE)

template void* array::device() const;
template void array::write(const void*, size_t, source);

}  // namespace af
