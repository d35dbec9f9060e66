// The host types for which the templates of the public headers are exported.
#pragma once

#include <af/traits.hpp>

#include <cstdint>
#include <type_traits>

// Programs also pass the half types of half.hpp and of CUDA. Only the names, which are mangled
// into the symbols, and the layout matter here.
namespace half_float {
struct AFAPI half {
    std::uint16_t bits;
};
}  // namespace half_float

struct AFAPI __half {
    std::uint16_t bits;
};

namespace anyfire::cpp {

template <typename T>
constexpr bool isHalf =
    std::is_same_v<T, af_half> || std::is_same_v<T, half_float::half> || std::is_same_v<T, __half>;

template <typename T>
constexpr bool isHostComplex = std::is_same_v<T, af::cfloat> || std::is_same_v<T, af::cdouble>;

template <typename T>
constexpr af_dtype elementType() {
    if constexpr (isHalf<T>) {
        return f16;
    } else if constexpr (std::is_same_v<T, bool>) {
        return b8;
    } else if constexpr (std::is_same_v<T, long>) {
        return s64;
    } else if constexpr (std::is_same_v<T, unsigned long>) {
        return u64;
    } else {
        return static_cast<af_dtype>(af::dtype_traits<T>::af_type);
    }
}

}  // namespace anyfire::cpp

// X(T) for every type that may be read from or written to an array. Expand it in namespace af.
#define ANYFIRE_FOR_EACH_HOST_TYPE(X) \
    AF_FOR_EACH_SCALAR(ANYFIRE_APPLY, X) X(af_half) X(half_float::half) X(__half)
#define ANYFIRE_APPLY(X, T) X(T)
