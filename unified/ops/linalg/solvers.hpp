// What is composed from the factorisations. Dividing by a zero pivot gives infinities or NaN.
#pragma once

#include "ops/linalg/products.hpp"

namespace anyfire::ops {

/// x, where a x = b, for each matrix of a batch: in the least-squares sense if `a` is tall, and the
/// shortest such x if it is wide or lacks full rank. `options` may mark `a` as triangular.
Array solve(const Array& a, const Array& b, af_mat_prop options);

/// The same from packedLu() with Pivots::swaps.
Array solveLu(const Array& factors, const Array& swaps, const Array& b);

Array inverse(const Array& matrix);

/// Singular values below tolerance * (the longer side) * (the largest of them) count as zero.
Array pseudoinverse(const Array& matrices, double tolerance);

HostNumber determinant(const Array& matrix);

/// How many singular values exceed `tolerance`.
unsigned matrixRank(const Array& matrix, double tolerance);

}  // namespace anyfire::ops
