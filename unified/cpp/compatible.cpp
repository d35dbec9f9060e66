#include <af/algorithm.h>
#include <af/array.h>
#include <af/compatible.h>
#include <af/signal.h>

#include "cpp/host_types.hpp"

namespace af {

int devicecount() { return getDeviceCount(); }
int deviceget() { return getDevice(); }
void deviceset(int device) { setDevice(device); }

void deviceprop(char* name, char* platform, char* toolkit, char* compute) {
    deviceInfo(name, platform, toolkit, compute);
}

array alltrue(const array& in, int dim) { return allTrue(in, dim); }
array anytrue(const array& in, int dim) { return anyTrue(in, dim); }
array mul(const array& in, int dim) { return product(in, dim); }

template <typename T>
T alltrue(const array& in) {
    return allTrue<T>(in);
}

template <typename T>
T anytrue(const array& in) {
    return anyTrue<T>(in);
}

template <typename T>
T mul(const array& in) {
    return product<T>(in);
}

#define INSTANTIATE(T)                      \
    template AFAPI T alltrue(const array&); \
    template AFAPI T anytrue(const array&); \
    template AFAPI T mul(const array&);
ANYFIRE_FOR_EACH_HOST_TYPE(INSTANTIATE)

array setunique(const array& in, bool is_sorted) { return setUnique(in, is_sorted); }
array setunion(const array& a, const array& b, bool is_unique) { return setUnion(a, b, is_unique); }

array setintersect(const array& a, const array& b, bool is_unique) {
    return setIntersect(a, b, is_unique);
}

array filter(const array& image, const array& kernel) { return convolve(image, kernel); }

}  // namespace af
