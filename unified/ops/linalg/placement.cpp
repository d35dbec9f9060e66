#include "ops/linalg/placement.hpp"

#include "ops/linalg/batches.hpp"
#include "ops/linalg/math_table.hpp"

namespace anyfire::ops {
namespace {

/// The leading dimension of a matrix with these strides, if it is column-major.
std::optional<int64_t> leadingOf(int64_t rows, int64_t columns, int64_t rowStride,
                                 int64_t columnStride) {
    if (rows > 1 && rowStride != 1) {
        return std::nullopt;
    }
    if (columns == 1) {
        return rows;
    }
    if (columnStride < rows || columnStride > maxLibrarySize) {
        return std::nullopt;
    }
    return columnStride;
}

}  // namespace

afp_operand Placed::operandAt(int64_t offset, int64_t batchStride) const {
    afp_pointer data = storage.pointer();
    data.offset += offset;
    return {data, transposition, leading, batchStride};
}

std::optional<Placed> placeWithoutCopy(const Array& matrices, afp_transposition transposition) {
    const Dims& dims = matrices.dims();
    Storage storage = locate(matrices);
    const Strides strides = repeatingStrides(dims, storage.strides);
    storage.strides = strides;
    if (strides[2] < 0 || strides[3] < 0) {
        return std::nullopt;
    }
    if (const auto leading = leadingOf(dims[0], dims[1], strides[0], strides[1])) {
        return Placed{std::move(storage), transposition, *leading};
    }
    const auto leading = leadingOf(dims[1], dims[0], strides[1], strides[0]);
    // BLAS has no way to conjugate without transposing.
    if (!leading || transposition == AFP_ADJOINT) {
        return std::nullopt;
    }
    const afp_transposition other = transposition == AFP_PLAIN ? AFP_TRANSPOSED : AFP_PLAIN;
    return Placed{std::move(storage), other, *leading};
}

Placed place(const Array& matrices, afp_transposition transposition) {
    std::optional<Placed> placed = placeWithoutCopy(matrices, transposition);
    return placed ? *std::move(placed) : placeWithoutCopy(copy(matrices), transposition).value();
}

}  // namespace anyfire::ops
