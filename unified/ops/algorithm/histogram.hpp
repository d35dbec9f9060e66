#pragma once

#include "ops/primitives/array.hpp"

namespace anyfire::ops {

/// At once: u32 counts of each matrix of a real array, as bins x 1 x batch. Values outside the
/// range go to the nearest bin, and NaN to the first. An empty array gives an empty result.
Array histogram(const Array& array, int64_t bins, double low, double high);

}  // namespace anyfire::ops
