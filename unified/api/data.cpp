// Arrays made from a shape, rearranged, joined or selected from.
#include <af/blas.h>
#include <af/data.h>

#include <cmath>
#include <vector>

#include "api/writes.hpp"
#include "ops/checks.hpp"
#include "ops/data.hpp"
#include "ops/elementwise.hpp"

using namespace anyfire;
using namespace anyfire::api;
using ops::Array;

namespace {

Type checked(Type type) {
    requireValid(type);
    return type;
}

Dims paddingFrom(std::string_view name, unsigned count, const dim_t* amounts) {
    if (count < 1 || count > maxDims) {
        badArgument(AF_ERR_SIZE, name, text("{} amounts", count), "1 to 4");
    }
    requireNotNull(name, amounts);
    Dims padding(0, 0, 0, 0);
    for (int dim = 0; dim < static_cast<int>(count); ++dim) {
        if (amounts[dim] < 0 || amounts[dim] > maxElements) {
            badArgument(AF_ERR_SIZE, name, amounts[dim], "0 to 2^56");
        }
        padding[dim] = amounts[dim];
    }
    return padding;
}

/// A b8 array keeps a number that fits its byte, as it does host data.
Array filledWith(double value, const Dims& dims, Type type) {
    if (type == b8 && value > 1 && value <= UINT8_MAX && value == std::trunc(value)) {
        return ops::bitcast(ops::constant(value, dims, u8), b8);
    }
    return ops::constant(value, dims, type);
}

// One side of a selection: an array, or a number in the type of the other side.

Array branch(double value, Type type) { return filledWith(value, Dims(1), type); }
Array branch(long long value, Type type) { return ops::integerConstant(value, Dims(1), type); }

Array branch(unsigned long long value, Type type) {
    return ops::cast(ops::integerConstant(static_cast<int64_t>(value), Dims(1), u64), type);
}

Array select(af_array cond, const Array& a, const Array& b) {
    const Array condition = borrow(cond, "cond");
    if (condition.type() != b8 && !condition.isEmpty()) {
        badArgument(AF_ERR_ARG, "cond", nameOf(condition.type()), "b8");
    }
    if (a.type() != b.type()) {
        badArgument(AF_ERR_ARG, "b", nameOf(b.type()), text("{} like 'a'", nameOf(a.type())));
    }
    return ops::select(ops::cast(condition, b8), a, b);
}

template <class Number>
af_err selectNumberIfTrue(const char* function, af_array* out, af_array cond, Number a,
                          af_array b) {
    return guard(function, [&] {
        const Array other = borrow(b, "b");
        give(out, select(cond, branch(a, other.type()), other));
    });
}

template <class Number>
af_err selectNumberIfFalse(const char* function, af_array* out, af_array cond, af_array a,
                           Number b) {
    return guard(function, [&] {
        const Array other = borrow(a, "a");
        give(out, select(cond, other, branch(b, other.type())));
    });
}

void replace(af_array a, af_array cond, const Array& b) {
    const Array old = borrow(a, "a");
    if (describe(cond, "cond").dims.elements() == 0) {
        return;
    }
    const Array result = select(cond, old, b);
    if (result.dims() != old.dims()) {
        fail(AF_ERR_SIZE, text("arguments 'cond' and 'b': got {} together, wanted {} like 'a'",
                               toString(result.dims()), toString(old.dims())));
    }
    rebind(a, result);
}

template <class Number>
af_err replaceWithNumber(const char* function, af_array a, af_array cond, Number b) {
    return guard(function, [&] { replace(a, cond, branch(b, describe(a, "a").type)); });
}

}  // namespace

af_err af_constant(af_array* out, double value, unsigned ndims, const dim_t* dims, af_dtype type) {
    return guard(__func__,
                 [&] { give(out, filledWith(value, dimsFrom(ndims, dims), checked(type))); });
}

af_err af_constant_complex(af_array* out, double real, double imag, unsigned ndims,
                           const dim_t* dims, af_dtype type) {
    return guard(__func__, [&] {
        if (!isComplex(checked(type))) {
            badArgument(AF_ERR_TYPE, "type", nameOf(type), "c32 or c64");
        }
        const Dims shape = dimsFrom(ndims, dims);
        give(out, ops::makeComplex(ops::constant(real, shape, partType(type)),
                                   ops::constant(imag, shape, partType(type))));
    });
}

af_err af_constant_long(af_array* out, long long value, unsigned ndims, const dim_t* dims) {
    return guard(__func__,
                 [&] { give(out, ops::integerConstant(value, dimsFrom(ndims, dims), s64)); });
}

af_err af_constant_ulong(af_array* out, unsigned long long value, unsigned ndims,
                         const dim_t* dims) {
    return guard(__func__, [&] {
        give(out, ops::integerConstant(static_cast<int64_t>(value), dimsFrom(ndims, dims), u64));
    });
}

af_err af_identity(af_array* out, unsigned ndims, const dim_t* dims, af_dtype type) {
    return guard(__func__, [&] { give(out, ops::identity(dimsFrom(ndims, dims), checked(type))); });
}

af_err af_range(af_array* out, unsigned ndims, const dim_t* dims, int seq_dim, af_dtype type) {
    return guard(__func__, [&] {
        const int dim = std::max(seq_dim, 0);
        requireInRange("seq_dim", dim, -1, maxDims - 1);
        give(out, ops::range(dimsFrom(ndims, dims), dim, checked(type)));
    });
}

af_err af_iota(af_array* out, unsigned ndims, const dim_t* dims, unsigned tile_ndims,
               const dim_t* tile_dims, af_dtype type) {
    return guard(__func__, [&] {
        give(out, ops::iota(dimsFrom(ndims, dims), dimsFrom(tile_ndims, tile_dims), checked(type)));
    });
}

af_err af_moddims(af_array* out, af_array in, unsigned ndims, const dim_t* dims) {
    return guard(__func__, [&] {
        const Array array = borrow(in, "in");
        const Dims shape = ndims == 0 ? array.dims() : dimsFrom(ndims, dims);
        if (shape.elements() != array.elements()) {
            badArgument(AF_ERR_SIZE, "dims", toString(shape),
                        text("{} elements like the array", array.elements()));
        }
        giveSharing(out, in, ops::reshape(array, shape));
    });
}

af_err af_flat(af_array* out, af_array in) {
    return guard(__func__, [&] { giveSharing(out, in, ops::flat(borrow(in, "in"))); });
}

af_err af_reorder(af_array* out, af_array in, unsigned x, unsigned y, unsigned z, unsigned w) {
    return guard(__func__, [&] {
        unsigned seen = 0;
        for (const unsigned dim : {x, y, z, w}) {
            seen |= dim < maxDims ? 1U << dim : 0;
        }
        if (seen != (1U << maxDims) - 1) {
            badArgument(AF_ERR_SIZE, "order", text("{}, {}, {}, {}", x, y, z, w),
                        "each of 0 to 3 once");
        }
        give(out, ops::reorder(borrow(in, "in"), {static_cast<int>(x), static_cast<int>(y),
                                                  static_cast<int>(z), static_cast<int>(w)}));
    });
}

af_err af_flip(af_array* out, af_array in, unsigned dim) {
    return guard(__func__, [&] { give(out, ops::flip(borrow(in, "in"), ops::checkedDim(dim))); });
}

af_err af_shift(af_array* out, af_array in, int x, int y, int z, int w) {
    return guard(__func__, [&] { give(out, ops::shift(borrow(in, "in"), {x, y, z, w})); });
}

af_err af_tile(af_array* out, af_array in, unsigned x, unsigned y, unsigned z, unsigned w) {
    return guard(__func__, [&] {
        const Array array = borrow(in, "in");
        const Dims repeats(x, y, z, w);
        requireValid(repeats);
        if (repeats.elements() == 0 && !array.isEmpty()) {
            badArgument(AF_ERR_SIZE, "repeats", toString(repeats), "at least 1 along each dim");
        }
        give(out, ops::tile(array, repeats));
    });
}

af_err af_pad(af_array* out, af_array in, unsigned begin_ndims, const dim_t* begin_dims,
              unsigned end_ndims, const dim_t* end_dims, af_border_type fill) {
    return guard(__func__, [&] {
        const Dims before = paddingFrom("begin_dims", begin_ndims, begin_dims);
        const Dims after = paddingFrom("end_dims", end_ndims, end_dims);
        requireInRange("fill", fill, AF_PAD_ZERO, AF_PAD_PERIODIC);
        give(out, ops::pad(borrow(in, "in"), before, after, fill));
    });
}

af_err af_transpose(af_array* out, af_array in, bool conjugate) {
    return guard(__func__,
                 [&] { giveSharing(out, in, ops::transpose(borrow(in, "in"), conjugate)); });
}

af_err af_transpose_inplace(af_array in, bool conjugate) {
    return guard(__func__, [&] {
        const Array array = borrow(in, "in");
        if (array.dims(0) != array.dims(1)) {
            badArgument(AF_ERR_SIZE, "in", toString(array.dims()), "square matrices");
        }
        rebind(in, ops::transpose(array, conjugate));
    });
}

af_err af_join(af_array* out, int dim, af_array first, af_array second) {
    return guard(__func__, [&] {
        give(out, ops::join(dim, borrow(first, "first"), borrow(second, "second")));
    });
}

af_err af_join_many(af_array* out, int dim, unsigned count, const af_array* parts) {
    return guard(__func__, [&] {
        requireNotNull("parts", parts);
        if (count == 0) {
            badArgument(AF_ERR_ARG, "count", count, "at least 1");
        }
        std::vector<Array> arrays;
        for (unsigned index = 0; index < count; ++index) {
            arrays.push_back(borrow(parts[index], "parts"));
        }
        give(out, ops::join(dim, arrays));
    });
}

af_err af_diag_create(af_array* out, af_array in, int diagonal) {
    return guard(__func__, [&] { give(out, ops::diagonalMatrix(borrow(in, "in"), diagonal)); });
}

af_err af_diag_extract(af_array* out, af_array in, int diagonal) {
    return guard(__func__, [&] { give(out, ops::diagonalOf(borrow(in, "in"), diagonal)); });
}

af_err af_lower(af_array* out, af_array in, bool is_unit_diag) {
    return guard(__func__, [&] { give(out, ops::lowerTriangle(borrow(in, "in"), is_unit_diag)); });
}

af_err af_upper(af_array* out, af_array in, bool is_unit_diag) {
    return guard(__func__, [&] { give(out, ops::upperTriangle(borrow(in, "in"), is_unit_diag)); });
}

af_err af_select(af_array* out, af_array cond, af_array a, af_array b) {
    return guard(__func__, [&] { give(out, select(cond, borrow(a, "a"), borrow(b, "b"))); });
}

af_err af_select_scalar_l(af_array* out, af_array cond, double a, af_array b) {
    return selectNumberIfTrue(__func__, out, cond, a, b);
}

af_err af_select_scalar_l_long(af_array* out, af_array cond, long long a, af_array b) {
    return selectNumberIfTrue(__func__, out, cond, a, b);
}

af_err af_select_scalar_l_ulong(af_array* out, af_array cond, unsigned long long a, af_array b) {
    return selectNumberIfTrue(__func__, out, cond, a, b);
}

af_err af_select_scalar_r(af_array* out, af_array cond, af_array a, double b) {
    return selectNumberIfFalse(__func__, out, cond, a, b);
}

af_err af_select_scalar_r_long(af_array* out, af_array cond, af_array a, long long b) {
    return selectNumberIfFalse(__func__, out, cond, a, b);
}

af_err af_select_scalar_r_ulong(af_array* out, af_array cond, af_array a, unsigned long long b) {
    return selectNumberIfFalse(__func__, out, cond, a, b);
}

af_err af_replace(af_array a, af_array cond, af_array b) {
    return guard(__func__, [&] { replace(a, cond, borrow(b, "b")); });
}

af_err af_replace_scalar(af_array a, af_array cond, double b) {
    return replaceWithNumber(__func__, a, cond, b);
}

af_err af_replace_scalar_long(af_array a, af_array cond, long long b) {
    return replaceWithNumber(__func__, a, cond, b);
}

af_err af_replace_scalar_ulong(af_array a, af_array cond, unsigned long long b) {
    return replaceWithNumber(__func__, a, cond, b);
}
