#include "ops/elementwise.hpp"

#include <cmath>

#include "ops/powers.hpp"
#include "plan/op_table.hpp"

namespace anyfire::ops {
namespace {

using Domain = plan::OpInfo::Domain;

bool holds(Type integer, double number) {
    const int bits = static_cast<int>(sizeOf(integer)) * 8;
    const double end = std::ldexp(1.0, isUnsigned(integer) ? bits : bits - 1);
    return number < end && number >= (isUnsigned(integer) ? 0 : -end);
}

Array numberBeside(const Array& array, double number) {
    const Type type = partType(array.type());
    const bool whole = number == std::trunc(number);
    if (isFloating(type) || (isInteger(type) && whole && holds(type, number))) {
        return scalarLike(isComplex(array.type()) ? real(array) : array, number);
    }
    if (whole && holds(s64, number)) {
        return scalarLike(cast(array, holds(s32, number) && type != u32 ? s32 : s64), number);
    }
    return scalarLike(cast(array, f32), number);
}

/// Two operands as arrays of one type, except that a real beside a complex stays real: that saves
/// arithmetic, and keeps infinities from meeting an imaginary part of 0.
class Promoted {
  public:
    Promoted(Operand left, Operand right) : a_(left.array()), b_(right.array()) {
        if (a_ == nullptr) {
            a_ = &(ownA_ = numberBeside(*b_, left.number()));
        } else if (b_ == nullptr) {
            b_ = &(ownB_ = numberBeside(*a_, right.number()));
        }
        type_ = a_->type();
        if (b_->type() != type_) {
            convertTo(promote(type_, b_->type()));
        }
    }
    Promoted(const Promoted&) = delete;
    Promoted& operator=(const Promoted&) = delete;

    const Array& a() const { return *a_; }
    const Array& b() const { return *b_; }
    Type type() const { return type_; }

    void convertTo(Type type) {
        type_ = type;
        a_ = &(ownA_ = cast(*a_, isComplex(a_->type()) ? type : partType(type)));
        b_ = &(ownB_ = cast(*b_, isComplex(b_->type()) ? type : partType(type)));
    }

  private:
    // The common case copies no Array, and so touches no reference count.
    const Array* a_;
    const Array* b_;
    Array ownA_;
    Array ownB_;
    Type type_;
};

void requireInDomain(afp_op op, Type type) {
    if (isComplex(type)) {
        fail(AF_ERR_TYPE, text("operand: got {}, wanted a real type", nameOf(type)));
    }
    if (plan::opTable[op].domain == Domain::INTEGER && isFloating(type)) {
        fail(AF_ERR_TYPE, text("operand: got {}, wanted an integer type or b8", nameOf(type)));
    }
}

/// Narrowing to b8 would turn every result into 0 or 1.
Array applyToBytes(afp_op op, const Array& a, const Array& b) {
    const Array result = apply(op, bitcast(a, s8), b ? bitcast(b, s8) : b);
    return result.type() == s8 ? bitcast(result, b8) : result;
}

Array applyPromoted(afp_op op, Promoted& both) {
    requireInDomain(op, both.type());
    if (plan::opTable[op].domain == Domain::TRUTH) {
        both.convertTo(b8);
    } else if (plan::opTable[op].domain == Domain::FLOAT && !isFloating(both.type())) {
        both.convertTo(f32);
    } else if (both.type() == b8) {
        return applyToBytes(op, both.a(), both.b());
    }
    return apply(op, both.a(), both.b());
}

Array addOrSubtract(afp_op op, Operand left, Operand right) {
    Promoted both(left, right);
    if (!isComplex(both.type())) {
        return applyPromoted(op, both);
    }
    const Array& a = both.a();
    const Array& b = both.b();
    return makeComplex(apply(op, real(a), real(b)), apply(op, imag(a), imag(b)));
}

/// Smith's method: it squares nothing, so it holds up where |b|^2 would overflow or vanish.
Array divideByComplex(const Array& a, const Array& b) {
    const Array upright = abs(real(b)) >= abs(imag(b));
    const Array larger = select(upright, real(b), imag(b));
    const Array smaller = select(upright, imag(b), real(b));
    const Array first = select(upright, real(a), imag(a));
    const Array second = select(upright, imag(a), real(a));
    const Array ratio = choose(smaller == 0, 0, smaller / larger);
    const Array scale = larger + smaller * ratio;
    const Array cross = first * ratio;
    return makeComplex((first + second * ratio) / scale,
                       select(upright, second - cross, cross - second) / scale);
}

/// Only a power of two has a reciprocal that gives the quotient's own bits.
std::optional<double> exactReciprocal(const Array& divisor) {
    constexpr int safeExponent = 100;
    if (divisor.type() != f32 && divisor.type() != f64) {
        return {};
    }
    const std::optional<double> value = constantValue(divisor);
    int exponent = 0;
    if (value && std::abs(std::frexp(*value, &exponent)) == 0.5 &&
        std::abs(exponent) < safeExponent) {
        return 1 / *value;
    }
    return {};
}

Array complexPower(const Array& base, const Array& exponent) {
    const Array angle = arg(base);
    if (!isComplex(exponent.type())) {
        const Array length = pow(abs(base), exponent);
        const Array turned = angle * exponent;
        return makeComplex(length * cos(turned), choose(turned == 0, turned, length * sin(turned)));
    }
    const Array general = exp(exponent * makeComplex(log(abs(base)), angle));
    const Array vanishes = logicalAnd(logicalNot(base), real(exponent) > 0);
    return choose(logicalNot(exponent), 1, choose(vanishes, 0, general));
}

Array extreme(afp_op op, Operand left, Operand right) {
    Promoted both(left, right);
    if (!isComplex(both.type())) {
        return applyPromoted(op, both);
    }
    const Array a = abs(both.a());
    const Array b = abs(both.b());
    return choose(logicalOr(op == AFP_OP_min ? a < b : b < a, isNaN(b)), both.a(), both.b());
}

Array compareOrder(afp_op op, Operand left, Operand right) {
    Promoted both(left, right);
    if (isComplex(both.type())) {
        return apply(op, abs(both.a()), abs(both.b()));
    }
    return applyPromoted(op, both);
}

Array compareParts(afp_op op, afp_op merge, Operand left, Operand right) {
    Promoted both(left, right);
    if (!isComplex(both.type())) {
        return applyPromoted(op, both);
    }
    const Array& a = both.a();
    const Array& b = both.b();
    return apply(merge, apply(op, real(a), real(b)), apply(op, imag(a), imag(b)));
}

Array eitherPart(afp_op test, const Array& a) {
    if (isComplex(a.type())) {
        return logicalOr(apply(test, real(a)), apply(test, imag(a)));
    }
    return applyReal(test, a);
}

/// For formulas of several steps, which would round at each one in f16.
Array atLeastF32(const Array& a) {
    requireInDomain(AFP_OP_exp, a.type());
    return cast(a, a.type() == f64 ? f64 : f32);
}

Array narrowedLike(const Array& input, const Array& result) {
    return input.type() == f16 ? cast(result, f16) : result;
}

}  // namespace

Array applyReal(afp_op op, const Array& a) {
    requireInDomain(op, a.type());
    switch (plan::opTable[op].domain) {
        case Domain::FLOAT: return isFloating(a.type()) ? apply(op, a) : apply(op, cast(a, f32));
        case Domain::TRUTH: return apply(op, cast(a, b8));
        default: return a.type() == b8 ? applyToBytes(op, a, {}) : apply(op, a);
    }
}

Array applyReal(afp_op op, Operand a, Operand b) {
    Promoted both(a, b);
    return applyPromoted(op, both);
}

Array toFloating(const Array& a) { return isFloating(a.type()) ? a : cast(a, f32); }

Array operator+(Operand a, Operand b) { return addOrSubtract(AFP_OP_add, a, b); }
Array operator-(Operand a, Operand b) { return addOrSubtract(AFP_OP_sub, a, b); }

Array operator*(Operand left, Operand right) {
    Promoted both(left, right);
    if (!isComplex(both.type())) {
        return applyPromoted(AFP_OP_mul, both);
    }
    const Array& a = both.a();
    const Array& b = both.b();
    if (!isComplex(a.type())) {
        return makeComplex(a * real(b), a * imag(b));
    }
    if (!isComplex(b.type())) {
        return makeComplex(real(a) * b, imag(a) * b);
    }
    const Array ar = real(a);
    const Array ai = imag(a);
    const Array br = real(b);
    const Array bi = imag(b);
    return makeComplex(ar * br - ai * bi, ar * bi + ai * br);
}

Array operator/(Operand left, Operand right) {
    Promoted both(left, right);
    const Array& a = both.a();
    const Array& b = both.b();
    if (isComplex(b.type())) {
        return divideByComplex(a, b);
    }
    if (isComplex(a.type())) {
        return makeComplex(real(a) / b, imag(a) / b);
    }
    if (const std::optional<double> reciprocal = exactReciprocal(b)) {
        return broadcast(a * *reciprocal, broadcastDims(a.dims(), b.dims()));
    }
    return applyPromoted(AFP_OP_div, both);
}

Array operator-(const Array& a) {
    if (isComplex(a.type())) {
        return makeComplex(-real(a), -imag(a));
    }
    return isFloating(a.type()) ? apply(AFP_OP_neg, a) : 0 - a;
}

Array operator%(Operand a, Operand b) { return applyReal(AFP_OP_mod, a, b); }

Array remainder(Operand a, Operand b) {
    Promoted both(a, b);
    return applyPromoted(isFloating(both.type()) ? AFP_OP_remainder : AFP_OP_mod, both);
}

Array pow(Operand base, Operand exponent) {
    Promoted both(base, exponent);
    const Array& a = both.a();
    const Array& b = both.b();
    if (isRealFloat(both.type())) {
        const Type wide = computeType(both.type());
        return cast(floatPower(cast(a, wide), cast(b, wide)), both.type());
    }
    if (!isComplex(b.type()) && constantValue(b) == 2.0) {
        return broadcast(a * a, broadcastDims(a.dims(), b.dims()));
    }
    return isComplex(both.type()) ? complexPower(a, b) : applyPromoted(AFP_OP_pow, both);
}

Array root(const Array& degree, const Array& value) {
    const Type type = promote(degree.type(), value.type());
    if (type == f16) {
        return cast(root(cast(degree, f32), cast(value, f32)), f16);
    }
    if (isFloating(type)) {
        return pow(value, 1 / cast(degree, isComplex(degree.type()) ? type : partType(type)));
    }
    // pow() may land just below a whole root, so take the nearest and step back if it overshoots.
    const Type wide = value.device().hasF64() ? f64 : f32;
    const Array estimate = root(cast(degree, wide), cast(value, wide));
    const Array nearest = round(estimate);
    const Array isClose = logicalAnd(abs(estimate - nearest) < 0.001, degree > 0);
    const Array candidate = cast(nearest, u64);
    const Array power = cast(degree, u64);
    const Array overshoots = pow(candidate, power - 1) > cast(value, u64) / maxOf(candidate, 1);
    const Array corrected = candidate - cast(logicalAnd(overshoots, candidate > 0), u64);
    const Array truncated =
        select(logicalAnd(isClose, value >= 0), cast(corrected, type), cast(estimate, type));
    return select(degree == 1, cast(value, type), truncated);
}

Array minOf(Operand a, Operand b) { return extreme(AFP_OP_min, a, b); }
Array maxOf(Operand a, Operand b) { return extreme(AFP_OP_max, a, b); }
Array clamp(const Array& a, Operand low, Operand high) { return minOf(maxOf(a, low), high); }

Array operator==(Operand a, Operand b) { return compareParts(AFP_OP_eq, AFP_OP_both, a, b); }
Array operator!=(Operand a, Operand b) { return compareParts(AFP_OP_ne, AFP_OP_either, a, b); }
Array operator<(Operand a, Operand b) { return compareOrder(AFP_OP_lt, a, b); }
Array operator<=(Operand a, Operand b) { return compareOrder(AFP_OP_le, a, b); }
Array operator>(Operand a, Operand b) { return b < a; }
Array operator>=(Operand a, Operand b) { return b <= a; }

Array logicalAnd(const Array& a, const Array& b) {
    return apply(AFP_OP_both, cast(a, b8), cast(b, b8));
}

Array logicalOr(const Array& a, const Array& b) {
    return apply(AFP_OP_either, cast(a, b8), cast(b, b8));
}

Array logicalNot(const Array& a) { return apply(AFP_OP_is_false, cast(a, b8)); }
Array isNonZero(const Array& a) { return a.type() == b8 ? logicalOr(a, a) : cast(a, b8); }
Array isNaN(const Array& a) { return eitherPart(AFP_OP_isnan, a); }
Array isInf(const Array& a) { return eitherPart(AFP_OP_isinf, a); }
Array signBit(const Array& a) { return applyReal(AFP_OP_signbit, a); }

Array choose(const Array& condition, Operand ifTrue, Operand ifFalse) {
    const Promoted both(ifTrue, ifFalse);
    return select(condition, cast(both.a(), both.type()), cast(both.b(), both.type()));
}

Array operator&(Operand a, Operand b) { return applyReal(AFP_OP_bit_and, a, b); }
Array operator|(Operand a, Operand b) { return applyReal(AFP_OP_bit_or, a, b); }
Array operator^(Operand a, Operand b) { return applyReal(AFP_OP_bit_xor, a, b); }
Array operator<<(Operand a, Operand b) { return applyReal(AFP_OP_shl, a, b); }
Array operator>>(Operand a, Operand b) { return applyReal(AFP_OP_shr, a, b); }
Array operator~(const Array& a) { return applyReal(AFP_OP_bit_not, a); }

Array makeComplex(Operand re, Operand im) {
    Promoted both(re, im);
    if (both.type() == f16) {
        both.convertTo(f32);
    }
    return applyPromoted(AFP_OP_pair, both);
}

Array real(const Array& a) { return isComplex(a.type()) ? apply(AFP_OP_real, a) : a; }

Array imag(const Array& a) {
    return isComplex(a.type()) ? apply(AFP_OP_imag, a) : broadcast(scalarLike(a, 0), a.dims());
}

Array conj(const Array& a) { return isComplex(a.type()) ? makeComplex(real(a), -imag(a)) : a; }
Array arg(const Array& a) { return atan2(imag(a), real(a)); }

Array absSquared(const Array& a) {
    const Array re = real(a);
    if (!isComplex(a.type())) {
        return re * re;
    }
    const Array im = imag(a);
    return re * re + im * im;
}

Array abs(const Array& a) {
    return isComplex(a.type()) ? hypot(real(a), imag(a)) : applyReal(AFP_OP_abs, a);
}

Array floor(const Array& a) { return applyReal(AFP_OP_floor, a); }
Array round(const Array& a) { return applyReal(AFP_OP_round, a); }
Array atan2(Operand y, Operand x) { return applyReal(AFP_OP_atan2, y, x); }
Array hypot(Operand a, Operand b) { return applyReal(AFP_OP_hypot, a, b); }

Array copySign(Operand magnitude, const Array& sign) {
    const Promoted both(magnitude, sign);
    const Array positive = abs(both.a());
    return select(signBit(sign), -positive, positive);
}

Array sigmoid(const Array& a) { return narrowedLike(a, 1 / (1 + exp(-atLeastF32(a)))); }

Array factorial(const Array& a) {
    return narrowedLike(a, applyReal(AFP_OP_tgamma, atLeastF32(a) + 1));
}

}  // namespace anyfire::ops
