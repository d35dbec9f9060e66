// af_array handles in, handles out.
#pragma once

#include <af/defines.h>

#include <functional>
#include <string_view>

#include "api/guard.hpp"
#include "api/reference.hpp"

namespace anyfire::api {

// ---- In. Each fails for a null, released or foreign handle, and names the argument. ----

/// Takes sparse handles too, and those of any backend.
Description describe(af_array handle, std::string_view name);
bool isSparse(af_array handle);

/// The dense array behind the argument `name`, on the active device: one from another device of the
/// backend is brought over. Fails for a sparse handle, or another backend's.
ops::Array borrow(af_array handle, std::string_view name);
/// As borrow(), but on whichever of the backend's devices it is.
ops::Array borrowInPlace(af_array handle, std::string_view name);
/// As borrow(), but null for a sparse handle.
ops::Array borrowUnlessSparse(af_array handle, std::string_view name);
ops::SparseMatrix borrowSparse(af_array handle, std::string_view name);

/// A shape from a caller's count and list, checked. A count of 0 is the empty shape.
Dims dimsFrom(unsigned count, const dim_t* extents);

// ---- Out. Each writes to `out`, whose old contents are ignored, and fails if it is null. ----

void give(af_array* out, ops::Array array);
void give(af_array* out, ops::SparseMatrix matrix);

struct Output {
    af_array* out;
    ops::Array array;
};

/// All of them, or none.
void give(std::initializer_list<Output> outputs);

/// Another handle to the same array, dense or sparse.
void giveCopyOf(af_array* out, af_array handle, std::string_view name);
/// As give(), but if `array` lies in the buffer of `source`, it sees forced writes to that handle.
void giveSharing(af_array* out, af_array source, ops::Array array, bool isPart = false);

/// A result that is not an array.
template <class T, class Value>
void giveValue(T* out, std::string_view name, const Value& value) {
    requireNotNull(name, out);
    *out = static_cast<T>(value);
}

/// A copy that the caller frees with af_free_host.
char* hostString(std::string_view value);

// ---- Writes. Lazy arrays never see them. ----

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

}  // namespace anyfire::api
