// Indexing an af::array, and the proxy that results.
#include <af/arith.h>
#include <af/array.h>

#include <forward_list>

#include "cpp/operands.hpp"
#include "cpp/selection.hpp"

using namespace anyfire::cpp;

namespace af {

using Proxy = array::array_proxy;

struct array::array_proxy::array_proxy_impl {
    Selection part;
    // What get() and device() have handed out.
    std::forward_list<array> lent;

    const array& lend() { return lent.emplace_front(part.read()); }

    // A lent view would make the write copy the parent.
    const Selection& forWriting() {
        lent.clear();
        return part;
    }
};

namespace {

index fromC(const af_index_t& raw) {
    if (raw.isSeq) {
        return seq(raw.idx.seq, raw.isBatch);
    }
    return make(af_retain_array, raw.idx.arr);
}

Selection::Indices along(int dim, const index& i) {
    Selection::Indices indices;
    indices[dim] = i;
    return indices;
}

Proxy select(const array& parent, const index& i0, const index& i1, const index& i2,
             const index& i3, bool linear = false) {
    af_index_t indices[] = {i0.get(), i1.get(), i2.get(), i3.get()};
    return Proxy(const_cast<array&>(parent), indices, linear);
}

Proxy selectAlong(const array& parent, int dim, const index& i) {
    const Selection::Indices indices = along(dim, i);
    return select(parent, indices[0], indices[1], indices[2], indices[3]);
}

// A vector keeps its orientation; anything else gives a column.
Proxy selectElements(const array& parent, const index& i) {
    const dim4 shape = parent.dims();
    for (int dim = 1; dim < AF_MAX_DIMS; ++dim) {
        if (shape[dim] > 1 && shape[dim] == shape.elements()) {
            return selectAlong(parent, dim, i);
        }
    }
    return select(parent, i, span, span, span, true);
}

// The old values are released before the write, so that it can happen in place.
template <typename Compute>
void update(const Selection& part, Compute compute) {
    const array values = compute(part.read());
    part.write(values);
}

void updateWithArray(const Selection& part, BinaryFunction function, const array& rhs) {
    update(part, [&](const array& old) {
        array result = combine(function, old, rhs);
        // Left complex, it makes the write fail instead of losing the imaginary part.
        return result.iscomplex() && old.isreal() ? result : narrow(std::move(result), old.type());
    });
}

void updateWithScalar(const Selection& part, BinaryFunction function, const Scalar& rhs) {
    update(part, [&](const array& old) {
        return combineKeepingType(function, old, rhs, ScalarOn::Right);
    });
}

// A view of the target would make the write copy all of it, so the part is copied instead.
array readApart(const Selection& source, const Selection& target) {
    return &source.root() == &target.root() ? source.read().copy() : source.read();
}

}  // namespace

Proxy array::operator()(const index& i) { return selectElements(*this, i); }

const Proxy array::operator()(const index& i) const { return selectElements(*this, i); }

Proxy array::operator()(const index& i0, const index& i1, const index& i2, const index& i3) {
    return select(*this, i0, i1, i2, i3);
}

const Proxy array::operator()(const index& i0, const index& i1, const index& i2,
                              const index& i3) const {
    return select(*this, i0, i1, i2, i3);
}

#define SLICE(name, parameters, dim, i, qualifier)                                          \
    qualifier Proxy array::name parameters qualifier { return selectAlong(*this, dim, i); } \
    qualifier Proxy Proxy::name parameters qualifier {                                      \
        return Proxy(new array_proxy_impl{Selection(impl_->part, along(dim, i))});          \
    }
#define SLICING(one, many, dim, qualifier)               \
    SLICE(one, (int position), dim, position, qualifier) \
    SLICE(many, (int first, int last), dim, seq(first, last), qualifier)

SLICING(row, rows, 0, )
SLICING(row, rows, 0, const)
SLICING(col, cols, 1, )
SLICING(col, cols, 1, const)
SLICING(slice, slices, 2, )
SLICING(slice, slices, 2, const)

Proxy::array_proxy(array_proxy_impl* impl) : impl_(impl) {}

Proxy::array_proxy(array& parent, af_index_t* indices, bool linear)
    : impl_(new array_proxy_impl{Selection(
          parent, {fromC(indices[0]), fromC(indices[1]), fromC(indices[2]), fromC(indices[3])},
          linear)}) {}

Proxy::array_proxy(const array_proxy& other) : impl_(new array_proxy_impl{other.impl_->part}) {}

Proxy::array_proxy(array_proxy&& other) : impl_(std::exchange(other.impl_, nullptr)) {}

Proxy::~array_proxy() { delete impl_; }

Proxy::operator array() { return impl_->part.read(); }
Proxy::operator array() const { return impl_->part.read(); }
af_array Proxy::get() { return impl_->lend().get(); }
af_array Proxy::get() const { return impl_->lend().get(); }

Proxy& Proxy::operator=(const array& rhs) {
    impl_->forWriting().write(rhs);
    return *this;
}

Proxy& Proxy::operator=(const array_proxy& rhs) {
    if (this != &rhs) {
        *this = readApart(rhs.impl_->part, impl_->part);
    }
    return *this;
}

Proxy& Proxy::operator=(array_proxy&& rhs) { return *this = std::as_const(rhs); }

#define FILL(Host)                             \
    Proxy& Proxy::operator=(const Host& rhs) { \
        impl_->forWriting().fill(rhs);         \
        return *this;                          \
    }
AF_FOR_EACH_SCALAR(ANYFIRE_APPLY, FILL)

#define COMPOUND_WITH(op, function, updateWith, Operand) \
    Proxy& Proxy::operator op(const Operand& rhs) {      \
        updateWith(impl_->forWriting(), function, rhs);  \
        return *this;                                    \
    }
#define COMPOUND(op, function)                                        \
    AF_FOR_EACH_SCALAR(COMPOUND_WITH, op, function, updateWithScalar) \
    COMPOUND_WITH(op, function, updateWithArray, array)               \
    Proxy& Proxy::operator op(const array_proxy& rhs) {               \
        return *this op readApart(rhs.impl_->part, impl_->part);      \
    }
ANYFIRE_FOR_EACH_COMPOUND(COMPOUND)

#define FORWARD(Result, name) \
    Result Proxy::name() const { return impl_->part.read().name(); }
FORWARD(dtype, type)
FORWARD(dim4, dims)
FORWARD(unsigned, numdims)
FORWARD(dim_t, elements)
FORWARD(size_t, bytes)
FORWARD(size_t, allocated)
FORWARD(bool, isempty)
FORWARD(bool, isscalar)
FORWARD(bool, isvector)
FORWARD(bool, iscolumn)
FORWARD(bool, isrow)
FORWARD(bool, issparse)
FORWARD(bool, isbool)
FORWARD(bool, isinteger)
FORWARD(bool, isfloating)
FORWARD(bool, isrealfloating)
FORWARD(bool, iscomplex)
FORWARD(bool, ishalf)
FORWARD(bool, issingle)
FORWARD(bool, isdouble)
FORWARD(void, eval)
FORWARD(array, copy)
FORWARD(array, T)
FORWARD(array, H)

dim_t Proxy::dims(unsigned dim) const { return impl_->part.read().dims(dim); }
array Proxy::as(dtype type) const { return impl_->part.read().as(type); }
void Proxy::host(void* data) const { impl_->part.read().host(data); }

template <typename Host>
Host* Proxy::host() const {
    return impl_->part.read().host<Host>();
}

template <typename Host>
Host Proxy::scalar() const {
    return impl_->part.read().scalar<Host>();
}

template <typename Host>
Host* Proxy::device() const {
    return impl_->lend().device<Host>();
}

void Proxy::lock() const { impl_->part.root().lock(); }

bool Proxy::isLocked() const { return impl_->part.root().isLocked(); }

void Proxy::unlock() const {
    for (const array& copy : impl_->lent) {
        copy.unlock();
    }
    impl_->part.root().unlock();
}

#define INSTANTIATE(Host)                      \
    template AFAPI Host* Proxy::host() const;  \
    template AFAPI Host Proxy::scalar() const; \
    template AFAPI Host* Proxy::device() const;
ANYFIRE_FOR_EACH_HOST_TYPE(INSTANTIATE)

}  // namespace af
