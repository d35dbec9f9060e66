// For the calls that return one number as two doubles.
#pragma once

#include "ops/primitives/array.hpp"

namespace anyfire::api {

/// Waits for the array's only element. `imag` may be null if that is real.
void giveNumber(double* real, double* imag, const ops::Array& array);

}  // namespace anyfire::api
