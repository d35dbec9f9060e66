/* Older names of C++ functions. */
#ifndef AF_COMPATIBLE_H
#define AF_COMPATIBLE_H

#include <af/defines.h>

#ifdef __cplusplus
namespace af {

#define AF_NOW(name) AF_DEPRECATED("use af::" #name) AFAPI

/* clang-format off */
AF_NOW(getDeviceCount) int devicecount();
AF_NOW(getDevice) int deviceget();
AF_NOW(setDevice) void deviceset(int device);
AF_NOW(deviceInfo) void deviceprop(char* name, char* platform, char* toolkit, char* compute);

AF_NOW(allTrue) array alltrue(const array& in, int dim = -1);
AF_NOW(anyTrue) array anytrue(const array& in, int dim = -1);
AF_NOW(product) array mul(const array& in, int dim = -1);
template <typename T> AF_NOW(allTrue) T alltrue(const array& in);
template <typename T> AF_NOW(anyTrue) T anytrue(const array& in);
template <typename T> AF_NOW(product) T mul(const array& in);

AF_NOW(setUnique) array setunique(const array& in, bool is_sorted = false);
AF_NOW(setUnion) array setunion(const array& a, const array& b, bool is_unique = false);
AF_NOW(setIntersect) array setintersect(const array& a, const array& b, bool is_unique = false);
AF_NOW(convolve) array filter(const array& image, const array& kernel);
/* clang-format on */

#undef AF_NOW

}  // namespace af
#endif

#endif
