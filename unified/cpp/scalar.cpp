#include "cpp/scalar.hpp"

#include <af/data.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace anyfire::cpp {
namespace {

struct Range {
    long long low;
    unsigned long long high;
};

template <typename T>
constexpr Range rangeOf() {
    return {std::numeric_limits<T>::min(), std::numeric_limits<T>::max()};
}

Range rangeOf(af_dtype type) {
    switch (type) {
        case s8: return rangeOf<std::int8_t>();
        case u8: return rangeOf<std::uint8_t>();
        case s16: return rangeOf<std::int16_t>();
        case u16: return rangeOf<std::uint16_t>();
        case s32: return rangeOf<std::int32_t>();
        case u32: return rangeOf<std::uint32_t>();
        case s64: return rangeOf<std::int64_t>();
        case u64: return rangeOf<std::uint64_t>();
        default: return rangeOf<bool>();
    }
}

constexpr double twoToThe63 = 0x1p63;
constexpr double twoToThe64 = 0x1p64;

}  // namespace

double Scalar::fromHalf(af_half value) { return af::array(1, &value).as(f32).scalar<float>(); }

af_half Scalar::toHalf() const { return single(f16).scalar<af_half>(); }

unsigned long long Scalar::integerBits() const {
    if (!isFloating(type_)) {
        return integer_;
    }
    if (std::isnan(real_)) {
        return 0;
    }
    if (real_ < 0) {
        return static_cast<long long>(std::fmax(real_, -twoToThe63));
    }
    return real_ < twoToThe64 ? static_cast<unsigned long long>(real_) : rangeOf(u64).high;
}

bool Scalar::fits(af_dtype type) const {
    if (isFloating(type_)) {
        const bool whole = imag_ == 0 && real_ == std::trunc(real_);
        if (!whole || real_ < -twoToThe63 || real_ >= twoToThe64) {
            return false;
        }
    }
    const Range range = rangeOf(type);
    return real_ < 0 ? to<long long>() >= range.low : integerBits() <= range.high;
}

Scalar Scalar::limitedTo(af_dtype type) const {
    const Range range = rangeOf(type);
    if (real_ < 0) {
        return std::max(to<long long>(), range.low);
    }
    return std::min(integerBits(), range.high);
}

af::array Scalar::fill(unsigned ndims, const dim_t* dims, af_dtype type) const {
    if (type == s64) {
        const Scalar value = isFloating(type_) ? limitedTo(s64) : *this;
        return make(af_constant_long, value.to<long long>(), ndims, dims);
    }
    if (type == u64) {
        return make(af_constant_ulong, integerBits(), ndims, dims);
    }
    if (isComplex(type)) {
        return make(af_constant_complex, real_, imag_, ndims, dims, type);
    }
    return make(af_constant, real_, ndims, dims, type);
}

af::array Scalar::fill(const af::dim4& shape, af_dtype type) const {
    return fill(AF_MAX_DIMS, shape.get(), type);
}

af::array Scalar::single(af_dtype type) const {
    const dim_t one = 1;
    return fill(1, &one, type);
}

}  // namespace anyfire::cpp
