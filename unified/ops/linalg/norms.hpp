#pragma once

#include "ops/primitives/primitives.hpp"

namespace anyfire::ops {

/// NaN if any element is. Only AF_NORM_VECTOR_P and AF_NORM_MATRIX_L_PQ read `p` and `q`.
double norm(const Array& matrix, af_norm_type type, double p, double q);

}  // namespace anyfire::ops
