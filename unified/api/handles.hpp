// af_array handles in, handles out.
#pragma once

#include <af/defines.h>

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

/// The dense array, of whichever backend.
ops::Array denseArray(af_array handle, std::string_view name);

/// `reference`, once it is known not to be sparse.
const Reference& requireDense(const Reference& reference, std::string_view name);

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

/// The array, or a copy if its buffer is exposed: the user can change that unseen, so only handles
/// of its own cell may refer to it.
ops::Array unexposed(ops::Array array);

/// A result that is not an array.
template <class T, class Value>
void giveValue(T* out, std::string_view name, const Value& value) {
    requireNotNull(name, out);
    *out = static_cast<T>(value);
}

/// Waits for the array's only element. `imag` may be null if that is real.
void giveNumber(double* real, double* imag, const ops::Array& single);

/// A copy that the caller frees with af_free_host.
char* hostString(std::string_view value);

}  // namespace anyfire::api
