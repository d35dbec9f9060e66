#pragma once

#include "ops/primitives/array.hpp"

namespace anyfire::ops {

/// At once: the median of the `rows` x `columns` window around each element of a real array. Past
/// an edge lie zeros, or with AF_PAD_SYM a mirror image that does not repeat the edge.
Array medianFilter(const Array& array, int64_t rows, int64_t columns, af_border_type edge);

}  // namespace anyfire::ops
