// Sliding windows over each matrix of a batch. Both operations are lazy.
#pragma once

#include "ops/primitives/array.hpp"

namespace anyfire::ops {

/// How windows slide along one dim, after `padding` zeros are added on both sides.
struct Slide {
    int64_t window = 1;
    int64_t stride = 1;
    int64_t padding = 0;
};

/// Each window becomes a column, or else a row.
Array unwrap(const Array& array, const Slide& x, const Slide& y, bool asColumns);

/// Puts windows back in a matrix of `rows` x `columns`, adding where they overlap.
Array wrap(const Array& windows, int64_t rows, int64_t columns, const Slide& x, const Slide& y,
           bool asColumns);

}  // namespace anyfire::ops
