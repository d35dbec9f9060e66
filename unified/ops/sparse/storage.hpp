// Making sparse matrices, and converting them. Values stored twice for one place add up.
#pragma once

#include "ops/sparse/matrix.hpp"

namespace anyfire::ops {

/// How long the index arrays of such a matrix are. Checks the format and the sizes.
struct IndexCounts {
    int64_t rows;
    int64_t columns;
};
IndexCounts indexCounts(const Dims& dims, af_storage format, int64_t valueCount);

void requireSparseType(Type type);

/// From a caller's arrays. Checks every index, and so waits for the device.
SparseMatrix checkedSparse(const SparseMatrix& parts);

/// A matrix of zeros.
SparseMatrix emptySparse(const Dims& dims, af_storage format, Type type);

/// The elements that are not zero, as CSR, or as COO in the order of columns.
SparseMatrix toSparse(const Array& matrix, af_storage format);

/// To CSR, or to COO in the order of columns.
SparseMatrix convertSparse(const SparseMatrix& matrix, af_storage format);

/// As COO, with the values in the order they have.
SparseMatrix toCoordinates(const SparseMatrix& matrix);

/// s64: each value's number in the order that `format` stores places in.
Array placeNumbers(const SparseMatrix& coordinates, af_storage format);

/// The inverse of placeNumbers(), for numbers that ascend.
SparseMatrix fromPlaceNumbers(const Dims& dims, af_storage format, const Array& numbers,
                              const Array& values);

/// A dense matrix of the same shape and type, plus the sparse one.
Array addToDense(const Array& base, const SparseMatrix& matrix);

Array toDense(const SparseMatrix& matrix);

}  // namespace anyfire::ops
