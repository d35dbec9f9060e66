// Changing what a handle refers to. Lazy arrays never see a write.
#pragma once

#include <functional>

#include "api/handles.hpp"

namespace anyfire::api {

/// For calls that work in place: from now on the handle, and no copy of it, refers to `array`.
void rebind(af_array handle, ops::Array array);

/// As rebind(), but leaves even an exposed buffer behind.
void detach(af_array handle, ops::Array array);

/// What a write means for the other handles that share the buffer.
enum class Copies { keepOldValues, seeTheWrite };

/// Calls `write` with the handle's array, stored, which it may change in place. Any other Array
/// that still refers to that buffer costs a copy of it, so pass sources through independentOf().
void writeInto(af_array handle, Copies copies, const std::function<void(const ops::Array&)>& write);

/// The same values, in a form that does not read the buffer of `target`.
ops::Array independentOf(af_array target, ops::Array source);

/// A forced write of the whole array: its copies and views see it. `values` has its shape and type.
void overwrite(af_array handle, ops::Array values);

/// Whether another handle shares the array.
bool isShared(af_array handle);

/// For the _v2 calls: overwrites the array `*out`, which has the result's shape and type, or gives
/// a new one if that is null.
void giveOrOverwrite(af_array* out, ops::Array result);

/// Readies the handle's array for code outside AnyFire to change: afterwards no copy of the handle
/// and no lazy array reads its storage.
ops::Storage writableStorage(af_array handle);

/// Whether a bare pointer to the buffer is enough to find every element.
inline bool startsBufferDensely(const ops::Storage& storage, const Dims& dims) {
    return storage.offset == 0 && storage.isDense(dims);
}

}  // namespace anyfire::api
