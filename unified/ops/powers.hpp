#pragma once

#include "ops/primitives/array.hpp"

namespace anyfire::ops {

/// pow() for two f32 or two f64 arrays. The exponents -1, 0.5, 1, 2, 3 and 4 take a few cheap
/// operations, within 2 units in the last place.
Array floatPower(const Array& base, const Array& exponent);

}  // namespace anyfire::ops
