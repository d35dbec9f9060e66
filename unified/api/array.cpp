// Making, copying, reading and describing arrays.
#include <af/array.h>
#include <af/backend.h>

#include <algorithm>
#include <atomic>
#include <vector>

#include "api/handle_table.hpp"
#include "api/writes.hpp"
#include "ops/primitives/primitives.hpp"

using namespace anyfire;
using namespace anyfire::api;
using ops::Array;

namespace {

// The lazy graph is bounded whatever this says; it is only kept for those who read it back.
std::atomic<bool> manualEval = false;

template <class T, class Query>
af_err query(const char* function, T* result, af_array arr, Query answer) {
    return guard(function, [&] { giveValue(result, "result", answer(describe(arr, "arr"))); });
}

bool isVectorAlong(const Dims& dims, int dim) {
    return dims[dim] > 1 && dims.with(dim, 1) == Dims(1);
}

bool isVector(const Dims& dims) { return dims.isLine() && dims.elements() > 1; }

void writeBytes(const Array& target, const void* data, size_t bytes, af_source source) {
    const runtime::Device& device = target.device();
    const afp_pointer to = target.storage().pointer();
    const size_t offset = to.offset * sizeOf(target.type());
    if (source == afHost) {
        device.check(
            device.plugin().copy_to_device(device.handle(), to.memory, offset, data, bytes));
    } else if (data != to.memory || offset != 0) {
        device.check(device.plugin().copy_on_device(device.handle(), to.memory, offset,
                                                    const_cast<void*>(data), 0, bytes));
    }
}

}  // namespace

af_err af_create_array(af_array* arr, const void* data, unsigned ndims, const dim_t* dims,
                       af_dtype type) {
    return guard(__func__, [&] {
        const Dims shape = dimsFrom(ndims, dims);
        requireValid(type);
        if (shape.elements() > 0) {
            requireNotNull("data", data);
        }
        give(arr, ops::upload(data, shape, type));
    });
}

af_err af_create_handle(af_array* arr, unsigned ndims, const dim_t* dims, af_dtype type) {
    return guard(__func__, [&] { give(arr, ops::allocate(dimsFrom(ndims, dims), type)); });
}

af_err af_retain_array(af_array* out, af_array in) {
    return guard(__func__, [&] { giveCopyOf(out, in, "in"); });
}

af_err af_copy_array(af_array* out, af_array in) {
    return guard(__func__, [&] {
        if (const Array array = borrowUnlessSparse(in, "in")) {
            give(out, ops::copy(array));
        } else {
            const ops::SparseMatrix matrix = borrowSparse(in, "in");
            give(out, ops::SparseMatrix{matrix.dims, matrix.format, ops::copy(matrix.values),
                                        ops::copy(matrix.rows), ops::copy(matrix.columns)});
        }
    });
}

af_err af_release_array(af_array arr) {
    return guard(__func__, [&] {
        if (arr != nullptr) {
            releaseHandle(arr, "arr");
        }
    });
}

af_err af_get_data_ref_count(int* count, af_array in) {
    return guard(__func__, [&] {
        const OpenHandle open(in, "in");
        long users = open->sparse().use_count();
        if (!open->sparse() && open->array().isStored()) {
            users = open->sharers() + open->otherReaders();
        }
        giveValue(count, "count", users);
    });
}

af_err af_get_data_ptr(void* data, af_array arr) {
    return guard(__func__, [&] {
        const Array array = borrowInPlace(arr, "arr");
        if (!array.isEmpty()) {
            requireNotNull("data", data);
            ops::download(array, data);
        }
    });
}

af_err af_get_scalar(void* value, af_array arr) {
    return guard(__func__, [&] {
        requireNotNull("value", value);
        const Array array = borrowInPlace(arr, "arr");
        if (array.isEmpty()) {
            badArgument(AF_ERR_SIZE, "arr", toString(array.dims()), "at least one element");
        }
        const bool isSingle = array.elements() == 1;
        ops::download(isSingle ? array : ops::storedSlice(array, ops::whole(Dims(1))), value);
    });
}

af_err af_write_array(af_array arr, const void* data, size_t bytes, af_source src) {
    return guard(__func__, [&] {
        requireInRange("src", src, afDevice, afHost);
        bool keepsParent = false;
        {
            const Array array = borrowInPlace(arr, "arr");
            const auto room = static_cast<size_t>(array.node()->bytes());
            if (bytes > room) {
                badArgument(AF_ERR_SIZE, "bytes", std::to_string(bytes),
                            text("at most the array's {}", room));
            }
            if (bytes == 0) {
                return;
            }
            requireNotNull("data", data);
            if (array.isStored() && !array.storage().isDense(array.dims())) {
                detach(arr, ops::copy(array));
            }
            keepsParent = OpenHandle(arr, "arr")->isPart();
        }
        writeInto(arr, keepsParent ? Copies::keepOldValues : Copies::seeTheWrite,
                  [&](const Array& target) { writeBytes(target, data, bytes, src); });
    });
}

af_err af_eval(af_array in) {
    return guard(__func__, [&] {
        if (isSparse(in)) {
            const ops::SparseMatrix matrix = borrowSparse(in, "in");
            ops::evaluate(std::array{matrix.values, matrix.rows, matrix.columns});
        } else {
            ops::evaluate(borrowInPlace(in, "in"));
        }
    });
}

af_err af_eval_multiple(int num, af_array* arrays) {
    return guard(__func__, [&] {
        if (num < 0) {
            badArgument(AF_ERR_ARG, "num", num, "0 or more");
        }
        std::vector<Array> lazy;
        for (int index = 0; index < num; ++index) {
            requireNotNull("arrays", arrays);
            lazy.push_back(borrowInPlace(arrays[index], "arrays"));
        }
        ops::evaluate(lazy);
    });
}

af_err af_set_manual_eval_flag(bool flag) {
    manualEval = flag;
    return AF_SUCCESS;
}

af_err af_get_manual_eval_flag(bool* flag) {
    return guard(__func__, [&] { giveValue(flag, "flag", manualEval.load()); });
}

af_err af_get_dims(dim_t* d0, dim_t* d1, dim_t* d2, dim_t* d3, af_array arr) {
    return guard(__func__, [&] {
        const Dims dims = describe(arr, "arr").dims;
        giveValue(d0, "d0", dims[0]);
        giveValue(d1, "d1", dims[1]);
        giveValue(d2, "d2", dims[2]);
        giveValue(d3, "d3", dims[3]);
    });
}

#define QUERY(name, Result, answer)                                                           \
    af_err name(Result* result, af_array arr) {                                               \
        return query(__func__, result, arr, [](const Description& array) { return answer; }); \
    }

// clang-format off
QUERY(af_get_elements, dim_t, array.dims.elements())
QUERY(af_get_numdims, unsigned, array.dims.rank())
QUERY(af_get_type, af_dtype, array.type)
QUERY(af_get_backend_id, af_backend, array.device->backend())
QUERY(af_get_device_id, int, array.device->index())
QUERY(af_is_empty, bool, array.dims.elements() == 0)
QUERY(af_is_scalar, bool, array.dims.elements() == 1)
QUERY(af_is_vector, bool, isVector(array.dims))
QUERY(af_is_column, bool, isVectorAlong(array.dims, 0))
QUERY(af_is_row, bool, isVectorAlong(array.dims, 1))
QUERY(af_is_sparse, bool, array.isSparse)
QUERY(af_is_bool, bool, array.type == b8)
QUERY(af_is_integer, bool, isInteger(array.type))
QUERY(af_is_floating, bool, isFloating(array.type))
QUERY(af_is_realfloating, bool, isRealFloat(array.type))
QUERY(af_is_real, bool, !isComplex(array.type))
QUERY(af_is_complex, bool, isComplex(array.type))
QUERY(af_is_half, bool, array.type == f16)
QUERY(af_is_single, bool, partType(array.type) == f32)
QUERY(af_is_double, bool, isDouble(array.type))
// clang-format on
