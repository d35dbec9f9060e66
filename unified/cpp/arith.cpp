#include <af/arith.h>
#include <af/gfor.h>

#include <cmath>

#include "cpp/operands.hpp"

using namespace anyfire::cpp;

namespace af {
namespace {

array combineWithBound(BinaryFunction function, const array& in, double bound, ScalarOn side) {
    if (std::isnan(bound)) {
        return combineKeepingType(function, in, bound, side);
    }
    const array limit = boundFor(in.type(), bound);
    return side == ScalarOn::Left ? make(function, limit, in, true)
                                  : make(function, in, limit, true);
}

// The remainder of an integer truncates, even where a fractional scalar makes the work floating.
array combineRemainder(BinaryFunction function, const array& in, double scalar, ScalarOn side) {
    return combineKeepingType(in.isfloating() ? function : af_mod, in, scalar, side);
}

// A scalar bound has no say in the type of the result.
array boundBeside(const array& in, const array& otherBound, double bound) {
    const bool widens = !in.isfloating() && otherBound.isfloating();
    return boundFor(widens ? otherBound.type() : in.type(), bound);
}

}  // namespace

#define BINARY(name, function, withScalar)                                                 \
    array name(const array& lhs, const array& rhs) { return combine(function, lhs, rhs); } \
    array name(const array& lhs, double rhs) {                                             \
        return withScalar(function, lhs, rhs, ScalarOn::Right);                            \
    }                                                                                      \
    array name(double lhs, const array& rhs) {                                             \
        return withScalar(function, rhs, lhs, ScalarOn::Left);                             \
    }

BINARY(min, af_minof, combineWithBound)
BINARY(max, af_maxof, combineWithBound)
BINARY(mod, af_mod, combineRemainder)
BINARY(rem, af_rem, combineRemainder)
BINARY(pow, af_pow, combineKeepingType)
BINARY(root, af_root, combineKeepingType)
BINARY(atan2, af_atan2, combinePromoting)
BINARY(hypot, af_hypot, combinePromoting)
BINARY(complex, af_cplx2, combinePromoting)

array clamp(const array& in, const array& lo, const array& hi) {
    return make(af_clamp, in, lo, hi, gforGet());
}

array clamp(const array& in, const array& lo, double hi) {
    return make(af_clamp, in, lo, boundBeside(in, lo, hi), true);
}

array clamp(const array& in, double lo, const array& hi) {
    return make(af_clamp, in, boundBeside(in, hi, lo), hi, true);
}

array clamp(const array& in, double lo, double hi) {
    const dtype type = in.type();
    return make(af_clamp, in, boundFor(type, lo), boundFor(type, hi), true);
}

array iszero(const array& in) { return make(af_iszero, in); }
array isInf(const array& in) { return make(af_isinf, in); }
array isNaN(const array& in) { return make(af_isnan, in); }
array complex(const array& in) { return make(af_cplx, in); }
array real(const array& in) { return make(af_real, in); }
array imag(const array& in) { return make(af_imag, in); }
array conjg(const array& in) { return make(af_conjg, in); }
array arg(const array& in) { return make(af_arg, in); }
array abs(const array& in) { return make(af_abs, in); }
array sign(const array& in) { return make(af_sign, in); }
array ceil(const array& in) { return make(af_ceil, in); }
array floor(const array& in) { return make(af_floor, in); }
array round(const array& in) { return make(af_round, in); }
array trunc(const array& in) { return make(af_trunc, in); }
array sqrt(const array& in) { return make(af_sqrt, in); }
array rsqrt(const array& in) { return make(af_rsqrt, in); }
array cbrt(const array& in) { return make(af_cbrt, in); }
array exp(const array& in) { return make(af_exp, in); }
array expm1(const array& in) { return make(af_expm1, in); }
array pow2(const array& in) { return make(af_pow2, in); }
array log(const array& in) { return make(af_log, in); }
array log1p(const array& in) { return make(af_log1p, in); }
array log2(const array& in) { return make(af_log2, in); }
array log10(const array& in) { return make(af_log10, in); }
array sin(const array& in) { return make(af_sin, in); }
array cos(const array& in) { return make(af_cos, in); }
array tan(const array& in) { return make(af_tan, in); }
array asin(const array& in) { return make(af_asin, in); }
array acos(const array& in) { return make(af_acos, in); }
array atan(const array& in) { return make(af_atan, in); }
array sinh(const array& in) { return make(af_sinh, in); }
array cosh(const array& in) { return make(af_cosh, in); }
array tanh(const array& in) { return make(af_tanh, in); }
array asinh(const array& in) { return make(af_asinh, in); }
array acosh(const array& in) { return make(af_acosh, in); }
array atanh(const array& in) { return make(af_atanh, in); }
array sigmoid(const array& in) { return make(af_sigmoid, in); }
array erf(const array& in) { return make(af_erf, in); }
array erfc(const array& in) { return make(af_erfc, in); }
array tgamma(const array& in) { return make(af_tgamma, in); }
array lgamma(const array& in) { return make(af_lgamma, in); }
array factorial(const array& in) { return make(af_factorial, in); }

}  // namespace af
