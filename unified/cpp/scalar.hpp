#pragma once

#include <af/array.h>

#include <bit>
#include <type_traits>

#include "common/type.hpp"
#include "cpp/call.hpp"
#include "cpp/host_types.hpp"

namespace anyfire::cpp {

// A host number of any type. Unlike a double, it keeps every bit of a 64-bit integer.
class Scalar {
  public:
    template <typename T>
    Scalar(const T& value) : type_(elementType<T>()) {
        if constexpr (isHostComplex<T>) {
            real_ = value.real;
            imag_ = value.imag;
        } else if constexpr (isHalf<T>) {
            real_ = fromHalf(std::bit_cast<af_half>(value));
        } else {
            real_ = static_cast<double>(value);
            if constexpr (std::is_integral_v<T>) {
                integer_ = static_cast<unsigned long long>(value);
            }
        }
    }

    af_dtype type() const { return type_; }
    double real() const { return real_; }

    // Converts as C does, and drops an imaginary part that T has no room for.
    template <typename T>
    T to() const {
        if constexpr (isHostComplex<T>) {
            using Part = decltype(T::real);
            return T(static_cast<Part>(real_), static_cast<Part>(imag_));
        } else if constexpr (isHalf<T>) {
            return std::bit_cast<T>(toHalf());
        } else if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
            return static_cast<T>(integerBits());
        } else {
            return static_cast<T>(real_);
        }
    }

    af::array fill(const af::dim4& shape, af_dtype type) const;
    // One element, to be broadcast.
    af::array single(af_dtype type) const;

    // Whether the integer or b8 type holds this value exactly.
    bool fits(af_dtype type) const;
    // The nearest value within the range of the integer or b8 type.
    Scalar limitedTo(af_dtype type) const;

  private:
    static double fromHalf(af_half value);
    af_half toHalf() const;
    // In two's complement. A floating value is truncated, and saturates at 64 bits.
    unsigned long long integerBits() const;
    af::array fill(unsigned ndims, const dim_t* dims, af_dtype type) const;

    af_dtype type_;
    double real_ = 0;
    double imag_ = 0;
    unsigned long long integer_ = 0;
};

// For a C function whose first two parameters receive a real and an imaginary part.
template <typename Function, typename... Args>
Scalar askScalar(Function function, const Args&... args) {
    af::cdouble value;
    call(function, &value.real, &value.imag, args...);
    return value;
}

}  // namespace anyfire::cpp
