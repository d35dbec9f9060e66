// Elementwise arithmetic, comparisons, logic and maths with ArrayFire's type rules, so that
// compositions read like formulas. Operands are promoted to one type and broadcast to one shape.
#pragma once

#include "ops/primitives/primitives.hpp"

namespace anyfire::ops {

/// An array, or a number that takes the type of the array beside it. Beside integers that cannot
/// hold it, a whole number is s32 or s64 and any other is f32.
class Operand {
  public:
    Operand(const Array& array) : array_(&array) {}
    Operand(double number) : number_(number) {}

    /// Null for a number.
    const Array* array() const { return array_; }
    double number() const { return number_; }

  private:
    const Array* array_ = nullptr;
    double number_ = 0;
};

// ---- Any row of the op table, on real operands. A FLOAT row turns integers and b8 into f32. ----

Array applyReal(afp_op op, const Array& a);
Array applyReal(afp_op op, Operand a, Operand b);

/// f32 for integers and b8; any other array as it is.
Array toFloating(const Array& a);

// ---- Arithmetic. Integers wrap and truncate; b8 with b8 is byte arithmetic. ----

Array operator+(Operand a, Operand b);
Array operator-(Operand a, Operand b);
Array operator*(Operand a, Operand b);
Array operator/(Operand a, Operand b);
Array operator-(const Array& a);
/// C's % for integers, fmod for floats.
Array operator%(Operand a, Operand b);
/// C's % for integers, the IEEE remainder for floats.
Array remainder(Operand a, Operand b);
Array pow(Operand base, Operand exponent);
/// For integers, the exact root truncated.
Array root(const Array& degree, const Array& value);
/// These three skip NaN, and order complex numbers by magnitude.
Array minOf(Operand a, Operand b);
Array maxOf(Operand a, Operand b);
Array clamp(const Array& a, Operand low, Operand high);

// ---- Comparisons and logic, which give b8. Complex numbers are ordered by magnitude. ----
// !, && and || are not overloaded: they test an Array for null.

Array operator==(Operand a, Operand b);
Array operator!=(Operand a, Operand b);
Array operator<(Operand a, Operand b);
Array operator<=(Operand a, Operand b);
Array operator>(Operand a, Operand b);
Array operator>=(Operand a, Operand b);
Array logicalAnd(const Array& a, const Array& b);
Array logicalOr(const Array& a, const Array& b);
Array logicalNot(const Array& a);
/// Always 0 or 1, also for a b8 array that holds other bytes.
Array isNonZero(const Array& a);
Array isNaN(const Array& a);
Array isInf(const Array& a);
Array signBit(const Array& a);

/// select() with the branches promoted. One of them may be a number.
Array choose(const Array& condition, Operand ifTrue, Operand ifFalse);

// ---- Bits of integers and b8 ----

Array operator&(Operand a, Operand b);
Array operator|(Operand a, Operand b);
Array operator^(Operand a, Operand b);
Array operator<<(Operand a, Operand b);
Array operator>>(Operand a, Operand b);
Array operator~(const Array& a);

// ---- Parts. A real array is its own real part and conjugate, and has zeros for the other. ----

/// c64 if either part is f64, else c32.
Array makeComplex(Operand re, Operand im);
Array real(const Array& a);
Array imag(const Array& a);
Array conj(const Array& a);
Array arg(const Array& a);
/// re^2 + im^2, which is cheaper than abs() but overflows sooner.
Array absSquared(const Array& a);

// ---- Maths, real or complex. Integers and b8 give f32. ----

Array abs(const Array& a);
Array sqrt(const Array& a);
Array exp(const Array& a);
Array log(const Array& a);
Array sin(const Array& a);
Array cos(const Array& a);
Array tan(const Array& a);
Array asin(const Array& a);
Array acos(const Array& a);
Array atan(const Array& a);
Array sinh(const Array& a);
Array cosh(const Array& a);
Array tanh(const Array& a);
Array asinh(const Array& a);
Array acosh(const Array& a);
Array atanh(const Array& a);

// ---- Real only. The rest of the table is applyReal(AFP_OP_erf, a). ----

Array floor(const Array& a);
Array round(const Array& a);
Array atan2(Operand y, Operand x);
Array hypot(Operand a, Operand b);
Array copySign(Operand magnitude, const Array& sign);
Array sigmoid(const Array& a);
Array factorial(const Array& a);

}  // namespace anyfire::ops
