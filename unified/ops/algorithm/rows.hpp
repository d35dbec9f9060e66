// What the operations along a dim share.
#pragma once

#include <string_view>

#include "ops/primitives/primitives.hpp"

namespace anyfire::ops {

/// A caller's `dim`; AF_ERR_ARG unless it is 0 to 3.
int checkedDim(int64_t dim, std::string_view name = "dim");

/// AF_ERR_TYPE for a complex array.
void requireOrdered(std::string_view name, const Array& array);

/// Fails with `code` if the array has no elements.
void requireElements(af_err code, std::string_view name, const Array& array);

/// Fails with `code` unless the array has the shape `wanted`.
void requireShape(af_err code, std::string_view name, const Array& array, const Dims& wanted);

/// Fails with `code` unless the array broadcasts to the shape `wanted`.
void requireStretchable(af_err code, std::string_view name, const Array& array, const Dims& wanted);

/// AF_ERR_ARG if more than one dim is longer than 1.
void requireOneLongDim(std::string_view name, const Array& array);

int64_t rowLength(const Dims& dims, DimSpan along);

/// The shape with each of those dims made 1.
Dims withoutRows(Dims dims, DimSpan along);

/// The array as inner x length x outer, so that its rows run along dim 1.
Array asRows(const Array& array, DimSpan along);

/// A vector's values as an array that is long only along `dim`.
Array layAlong(const Array& vector, int dim);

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
