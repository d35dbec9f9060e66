#pragma once

#include "api/handles.hpp"

namespace anyfire::api {

/// For the _v2 calls: overwrites the array `*out`, which has the result's shape and type, or gives
/// a new one if that is null.
void giveOrOverwrite(af_array* out, ops::Array result);

}  // namespace anyfire::api
