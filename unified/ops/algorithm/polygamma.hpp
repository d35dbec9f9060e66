#pragma once

#include "ops/primitives/array.hpp"

namespace anyfire::ops {

/// Above this, the coefficients for negative arguments soon overflow f32.
inline constexpr int highestPolygammaOrder = 20;

/// Derivative `order` + 1 of lgamma, of a real array; order 0 is digamma. Integers give f32.
Array polygamma(int order, const Array& array);

}  // namespace anyfire::ops
