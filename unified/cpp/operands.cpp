#include "cpp/operands.hpp"

#include <af/arith.h>
#include <af/data.h>
#include <af/gfor.h>

#include <cmath>

namespace anyfire::cpp {
namespace {

// Such a value would become infinite in f16, or lose most of its digits.
bool isOutsideHalf(double value) {
    constexpr double largest = 65504;
    constexpr double smallestNormal = 0x1p-14;
    const double size = std::abs(value);
    return std::isfinite(size) && size != 0 && (size > largest || size < smallestNormal);
}

af_dtype promotingType(af_dtype array, const Scalar& scalar) {
    if (isComplex(scalar.type())) {
        return complexType(array);
    }
    if (array == f16 && isOutsideHalf(scalar.real())) {
        return f32;
    }
    // Every type outranks b8, and a `char` would lose its value on the way through it.
    if (isFloating(array) || scalar.type() == b8) {
        return partType(array);
    }
    return isFloating(scalar.type()) ? f32 : scalar.type();
}

af_dtype losslessType(af_dtype array, const Scalar& scalar) {
    if (isFloating(array)) {
        return promotingType(array, scalar);
    }
    for (const af_dtype candidate : {array, s64, u64}) {
        if (scalar.fits(candidate)) {
            return candidate;
        }
    }
    const bool hasDouble = af::isDoubleAvailable(af::getDevice());
    if (isComplex(scalar.type())) {
        return hasDouble ? c64 : c32;
    }
    return hasDouble ? f64 : f32;
}

// A device's pow may land just short of a whole number, which truncating would then miss by one.
af::array snappedToWhole(const af::array& in) {
    const double fewRoundings = in.isdouble() ? 0x1p-50 : 0x1p-21;
    const af::array nearest = af::round(in);
    return af::select(af::abs(in - nearest) <= af::abs(in) * fewRoundings, nearest, in);
}

af::array broadcast(BinaryFunction function, const af::array& in, const af::array& scalar,
                    ScalarOn side) {
    return side == ScalarOn::Left ? make(function, scalar, in, true)
                                  : make(function, in, scalar, true);
}

}  // namespace

af::array combine(BinaryFunction function, const af::array& lhs, const af::array& rhs) {
    return make(function, lhs, rhs, af::gforGet());
}

af::array combinePromoting(BinaryFunction function, const af::array& in, const Scalar& scalar,
                           ScalarOn side) {
    const af_dtype type = in.type();
    af::array result = broadcast(function, in, scalar.single(promotingType(type, scalar)), side);
    if (type == f16 && result.type() == f32) {
        return result.as(f16);
    }
    return result;
}

af::array combineKeepingType(BinaryFunction function, const af::array& in, const Scalar& scalar,
                             ScalarOn side) {
    const af_dtype type = in.type();
    af::array result = broadcast(function, in, scalar.single(losslessType(type, scalar)), side);
    const bool isPower = function == af_pow || function == af_root;
    if (isPower && !isFloating(type) && result.isrealfloating()) {
        result = snappedToWhole(result);
    }
    return narrow(std::move(result), type);
}

af::array boundFor(af_dtype type, const Scalar& scalar) {
    // Truncating and saturating keep order, so doing them first gives what doing them last would.
    return isFloating(type) ? scalar.single(partType(type)) : scalar.limitedTo(type).single(type);
}

af::array narrow(af::array in, af_dtype type) {
    const af_dtype current = in.type();
    if (current == type) {
        return in;
    }
    if (isComplex(current) && !isComplex(type)) {
        in = make(af_real, in);
    }
    return make(af_cast, in, type);
}

}  // namespace anyfire::cpp
