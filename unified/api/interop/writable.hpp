#pragma once

#include "api/handles.hpp"

namespace anyfire::api {

/// Readies the handle's array for code outside AnyFire to change: afterwards no copy of the handle
/// and no lazy array reads its storage.
ops::Storage writableStorage(af_array handle);

/// Whether a bare pointer to the buffer is enough to find every element.
inline bool startsBufferDensely(const ops::Storage& storage, const Dims& dims) {
    return storage.offset == 0 && storage.isDense(dims);
}

}  // namespace anyfire::api
