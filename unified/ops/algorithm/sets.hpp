// Sets, as ascending columns. The arguments are real vectors of one type.
#pragma once

#include "ops/primitives/array.hpp"

namespace anyfire::ops {

/// Keeps at most one NaN.
Array setUnique(const Array& vector, bool isSorted = false);

Array setUnion(const Array& a, const Array& b);

/// `areUnique` promises that neither holds a value twice. NaN is never shared.
Array setIntersect(const Array& a, const Array& b, bool areUnique = false);

}  // namespace anyfire::ops
