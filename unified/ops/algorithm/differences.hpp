// Finite differences. All are lazy, and keep the array's type.
#pragma once

#include "ops/primitives/array.hpp"

namespace anyfire::ops {

/// Differences of neighbours, taken `order` times. Each time `dim` becomes one shorter, down to 0.
Array difference(const Array& array, int dim, int order);

/// Central differences of a floating array, one-sided at the ends. A dim of 1 gives zeros.
Array gradient(const Array& array, int dim);

}  // namespace anyfire::ops
