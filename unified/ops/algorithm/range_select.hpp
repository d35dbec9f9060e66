#pragma once

#include "ops/primitives/array.hpp"

namespace anyfire::ops {

/// For each query, the value that a sort of the `length` integers from place `first` of `keys`
/// would put at place `rank`. `first` and `rank` are integers, and broadcast together. At once, in
/// one round for each bit of the keys' type, however long the ranges are.
Array selectInRanges(const Array& keys, const Array& first, int64_t length, const Array& rank);

}  // namespace anyfire::ops
