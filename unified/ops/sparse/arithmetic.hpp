// Arithmetic on sparse matrices. Types are promoted, and a dense operand is broadcast.
#pragma once

#include "ops/sparse/matrix.hpp"

namespace anyfire::ops {

SparseMatrix negated(SparseMatrix matrix);

/// In the format of `a`, with a value wherever either has one.
SparseMatrix sparseSum(const SparseMatrix& a, const SparseMatrix& b);

Array sparseSum(const SparseMatrix& sparse, const Array& other);

/// These two change only the stored values.
SparseMatrix multiplyStored(const SparseMatrix& sparse, const Array& factors);
SparseMatrix divideStored(const SparseMatrix& sparse, const Array& divisors);

/// The matrix product option(sparse) * right, of one type.
Array sparseProduct(const SparseMatrix& sparse, af_mat_prop option, const Array& right);

}  // namespace anyfire::ops
