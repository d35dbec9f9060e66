// What the operations along a dim share.
#pragma once

#include "ops/primitives/primitives.hpp"

namespace anyfire::ops {

int64_t rowLength(const Dims& dims, DimSpan along);

/// The array as inner x length x outer, so that its rows run along dim 1.
Array asRows(const Array& array, DimSpan along);

/// 0, 1, ..., length - 1, laid along `dim`.
Array placesAlong(int dim, int64_t length);

/// Each element's predecessor along `dim`; the first gets the last.
Array preceding(const Array& array, int dim);

/// From each row along `dim`, the elements at `places`, which are in range. That array gives the
/// result's extent along `dim`, and is broadcast along the others.
Array takeAlong(const Array& array, int dim, const Array& places);

/// b8: where each run of equal neighbours along `dim` begins.
Array runStarts(const Array& keys, int dim);

}  // namespace anyfire::ops
