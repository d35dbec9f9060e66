// af_array handles in, handles out.
#pragma once

#include <af/defines.h>

#include <string_view>

#include "api/guard.hpp"
#include "ops/primitives/array.hpp"

namespace anyfire::api {

/// The dense array behind the argument `name`, on the active device: one from another device of the
/// backend is brought over. Fails for a null, released or sparse handle, or another backend's.
ops::Array borrow(af_array handle, std::string_view name);

/// Writes a new handle to `out`, whose old contents are ignored. Fails if `out` is null.
void give(af_array* out, ops::Array array);

struct Output {
    af_array* out;
    ops::Array array;
};

/// All of them, or none.
void give(std::initializer_list<Output> outputs);

/// For calls that work in place: from now on the handle, and no copy of it, refers to `array`.
void rebind(af_array handle, ops::Array array);

/// A shape from a caller's count and list, checked.
Dims dimsFrom(unsigned count, const dim_t* extents);

}  // namespace anyfire::api
