// The functions that also take complex numbers, written in their parts. The inverses and tanh
// follow Kahan's formulas, which keep to the branch cuts and do not cancel near zero.
#include "ops/elementwise.hpp"

namespace anyfire::ops {
namespace {

/// y + ix for x + iy. It turns each odd circular function into its hyperbolic twin, and back.
Array mirrored(const Array& z) { return makeComplex(imag(z), real(z)); }

/// A product in which a zero `factor` wins over an infinite `scale`.
Array scaled(const Array& scale, const Array& factor) {
    return select(factor == 0, factor, scale * factor);
}

Array complexSqrt(const Array& z) {
    const Array x = real(z);
    const Array y = imag(z);
    const Array width = abs(x);
    const Array height = abs(y);

    // sqrt((|x| + |z|) / 2), scaled away from both overflow and underflow.
    const Array isLarge = maxOf(width, height) > 1;
    const Array before = choose(isLarge, 0.125, scalarLike(x, 2));
    const Array after = choose(isLarge, 2, scalarLike(x, 0.5));
    const Array narrowed = width * before;
    const Array major = sqrt(narrowed + hypot(narrowed, height * before)) * after;
    const Array minor = select(logicalOr(height == 0, isInf(y)), height, height / (major + major));

    const Array isLeft = x < 0;
    return makeComplex(select(isLeft, minor, major), copySign(select(isLeft, major, minor), y));
}

Array complexExp(const Array& z) {
    const Array length = exp(real(z));
    const Array angle = imag(z);
    return makeComplex(length * cos(angle), scaled(length, sin(angle)));
}

Array complexSinh(const Array& z) {
    const Array x = real(z);
    const Array y = imag(z);
    return makeComplex(sinh(x) * cos(y), scaled(cosh(x), sin(y)));
}

Array complexCosh(const Array& z) {
    const Array x = real(z);
    const Array y = imag(z);
    return makeComplex(cosh(x) * cos(y), scaled(sinh(x), sin(y)));
}

Array complexTanh(const Array& z) {
    // From here on tanh(x) is 1 even in f64, and soon after sinh(x)^2 overflows in f32.
    constexpr double saturation = 20;
    const Array x = real(z);
    const Array tangent = tan(imag(z));
    const Array sine = sinh(x);
    const Array stretched = (1 + tangent * tangent) * sine;
    const Array denominator = 1 + stretched * sine;
    const Array re = select(abs(x) > saturation, copySign(1, x), stretched * cosh(x) / denominator);
    return makeComplex(re, tangent / denominator);
}

/// The parts of sqrt(1 - z) and sqrt(1 + z).
struct EdgeRoots {
    explicit EdgeRoots(const Array& z)
        : below(sqrt(makeComplex(1 - real(z), -imag(z)))),
          above(sqrt(makeComplex(1 + real(z), imag(z)))) {}

    /// The imaginary part of asin(z).
    Array rise() const { return asinh(real(below) * imag(above) - imag(below) * real(above)); }

    Array below;
    Array above;
};

Array complexAsin(const Array& z) {
    const EdgeRoots roots(z);
    return makeComplex(atan2(real(z), real(roots.below * roots.above)), roots.rise());
}

Array complexAcos(const Array& z) {
    const EdgeRoots roots(z);
    return makeComplex(2 * atan2(real(roots.below), real(roots.above)), -roots.rise());
}

Array complexAcosh(const Array& z) {
    const Array angle = complexAcos(z);
    return makeComplex(abs(imag(angle)), copySign(real(angle), imag(z)));
}

Array complexAtanh(const Array& z) {
    const Array x = abs(real(z));
    const Array y = imag(z);
    const Array gap = 1 - x;
    const Array distance = hypot(gap, y);
    const Array re = 0.25 * applyReal(AFP_OP_log1p, 4 * (x / distance) / distance);
    return makeComplex(copySign(re, real(z)), 0.5 * atan2(y + y, gap * (1 + x) - y * y));
}

Array realOrComplex(afp_op op, Array (*complexForm)(const Array&), const Array& a) {
    return isComplex(a.type()) ? complexForm(a) : applyReal(op, a);
}

Array realOrMirrored(afp_op op, Array (*twin)(const Array&), const Array& a) {
    return isComplex(a.type()) ? mirrored(twin(mirrored(a))) : applyReal(op, a);
}

}  // namespace

Array sqrt(const Array& a) { return realOrComplex(AFP_OP_sqrt, complexSqrt, a); }
Array exp(const Array& a) { return realOrComplex(AFP_OP_exp, complexExp, a); }
Array sinh(const Array& a) { return realOrComplex(AFP_OP_sinh, complexSinh, a); }
Array cosh(const Array& a) { return realOrComplex(AFP_OP_cosh, complexCosh, a); }
Array tanh(const Array& a) { return realOrComplex(AFP_OP_tanh, complexTanh, a); }
Array asin(const Array& a) { return realOrComplex(AFP_OP_asin, complexAsin, a); }
Array acos(const Array& a) { return realOrComplex(AFP_OP_acos, complexAcos, a); }
Array acosh(const Array& a) { return realOrComplex(AFP_OP_acosh, complexAcosh, a); }
Array atanh(const Array& a) { return realOrComplex(AFP_OP_atanh, complexAtanh, a); }
Array sin(const Array& a) { return realOrMirrored(AFP_OP_sin, complexSinh, a); }
Array tan(const Array& a) { return realOrMirrored(AFP_OP_tan, complexTanh, a); }
Array atan(const Array& a) { return realOrMirrored(AFP_OP_atan, complexAtanh, a); }
Array asinh(const Array& a) { return realOrMirrored(AFP_OP_asinh, complexAsin, a); }

Array cos(const Array& a) {
    return isComplex(a.type()) ? cosh(makeComplex(-imag(a), real(a))) : applyReal(AFP_OP_cos, a);
}

Array log(const Array& a) {
    return isComplex(a.type()) ? makeComplex(log(abs(a)), arg(a)) : applyReal(AFP_OP_log, a);
}

}  // namespace anyfire::ops
