// Checks of arguments that many operations share.
#pragma once

#include <string_view>

#include "ops/primitives/array.hpp"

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

}  // namespace anyfire::ops
