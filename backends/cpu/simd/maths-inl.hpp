// Transcendental functions: SLEEF's, made right over the whole range, and three faster ones for
// f32.
#if defined(ANYFIRE_CPU_MATHS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ANYFIRE_CPU_MATHS_INL
#undef ANYFIRE_CPU_MATHS_INL
#else
#define ANYFIRE_CPU_MATHS_INL
#endif

#include <cmath>

#include "cpu/simd/lanes-inl.hpp"
#include "cpu/simd/sleef.hpp"

// These are SLEEF's deterministic forms. In the plain ones, the last bit of a sine, cosine or
// tangent depends on how large the vector's other lanes are.
#undef SLEEF_NAMES
#if HWY_TARGET == HWY_AVX3
#define SLEEF_NAMES(name, ulp) \
    Sleef_finz_##name##f16_##ulp##avx512f, Sleef_finz_##name##d8_##ulp##avx512f
#elif HWY_TARGET == HWY_AVX2
#define SLEEF_NAMES(name, ulp) Sleef_finz_##name##f8_##ulp##avx2, Sleef_finz_##name##d4_##ulp##avx2
#elif HWY_TARGET == HWY_SCALAR
#define SLEEF_NAMES(name, ulp) \
    Sleef_cinz_##name##f1_##ulp##purec, Sleef_cinz_##name##d1_##ulp##purec
#else
#define SLEEF_NAMES(name, ulp) \
    Sleef_finz_##name##f4_##ulp##advsimd, Sleef_finz_##name##d2_##ulp##advsimd
#endif

#define SLEEF(name, ulp, ...) callSleef(SLEEF_NAMES(name, ulp), __VA_ARGS__)
#define SLEEF_OR_LIBM(name, ulp, a) \
    finiteOr(SLEEF(name, ulp, a), a, [](auto x, auto) { return std::name(x); })

HWY_BEFORE_NAMESPACE();
namespace anyfire::cpu::HWY_NAMESPACE {

template <class V>
inline constexpr bool isSingle = std::is_same_v<TFromV<V>, float>;

template <class Single, class Double, class V, class... Rest>
HWY_INLINE V callSleef(Single single, Double twice, V first, Rest... rest) {
    if constexpr (isSingle<V>) {
        return V{single(first.raw, rest.raw...)};
    } else {
        return V{twice(first.raw, rest.raw...)};
    }
}

template <class V>
HWY_INLINE V magnitude(V a) {
    return AndNot(SignBit(DFromV<V>()), a);
}

/// `fast` where it is `trusted`, and the scalar function's result in the other lanes.
template <class M, class V, class Exact>
HWY_INLINE V trustedOr(M trusted, V fast, V a, V b, Exact exact) {
    if (HWY_LIKELY(AllTrue(DFromV<V>(), trusted))) {
        return fast;
    }
    return IfThenElse(trusted, fast, eachLane(a, b, exact));
}

/// Several of SLEEF's functions overflow early, for arguments whose result is finite.
template <class V, class Exact>
HWY_INLINE V finiteOr(V fast, V a, Exact exact) {
    return trustedOr(IsFinite(fast), fast, a, a, exact);
}

template <class V>
HWY_INLINE V logGamma(V a) {
    return finiteOr(SLEEF(lgamma, u10, a), a, [](auto x, auto) {
        int sign = 0;  // std::lgamma would write it to a global
        return static_cast<decltype(x)>(lgamma_r(x, &sign));
    });
}

/// SLEEF's remainders are undefined for huge quotients, and overflow for huge operands.
template <class V>
HWY_INLINE auto hasModestQuotient(V a, V b) {
    const V limit = Set(DFromV<V>(), 0x1p100F);
    const V larger = Add(magnitude(a), magnitude(b));
    return And(Lt(larger, limit), Lt(larger, Mul(magnitude(b), Set(DFromV<V>(), 0x1p22F))));
}

template <class V>
HWY_INLINE V truncatedRemainder(V a, V b) {
    return trustedOr(hasModestQuotient(a, b), SLEEF(fmod, , a, b), a, b,
                     [](auto x, auto y) { return std::fmod(x, y); });
}

template <class V>
HWY_INLINE V nearestRemainder(V a, V b) {
    return trustedOr(hasModestQuotient(a, b), SLEEF(remainder, , a, b), a, b,
                     [](auto x, auto y) { return std::remainder(x, y); });
}

/// `a` less whole periods of 2, exactly: SLEEF's sinpi and cospi take only modest arguments.
template <class V>
HWY_INLINE V withinPeriod(V a) {
    const V periods = Trunc(Mul(a, Set(DFromV<V>(), 0.5F)));
    return CopySign(Sub(a, Add(periods, periods)), a);
}

/// Horner's rule, from the highest coefficient down.
template <class V, class... Lower>
HWY_INLINE V polynomial(V x, float highest, Lower... lower) {
    const DFromV<V> d;
    V sum = Set(d, highest);
    ((sum = MulAdd(sum, x, Set(d, lower))), ...);
    return sum;
}

// Added to a small float, this rounds it to an integer and leaves that in the low bits.
inline constexpr float roundingBias = 0x1.8p23F;
inline constexpr int fractionBits = 23;

// The coefficients below are minimax fits, each over the interval that is named beside it.

template <class V>
HWY_INLINE V exponential(V a) {
    if constexpr (isSingle<V>) {
        const DFromV<V> d;
        const RebindToSigned<DFromV<V>> di;
        // Beyond these bounds the result is 0 or infinity. NaN passes through both.
        const V low = Set(d, -104.0F);
        const V high = Set(d, 89.0F);
        const V x = IfThenElse(Lt(a, low), low, IfThenElse(Gt(a, high), high, a));

        const V biased = MulAdd(x, Set(d, 1.44269502F), Set(d, roundingBias));
        const V n = Sub(biased, Set(d, roundingBias));
        const V r = MulAdd(n, Set(d, -1.42860677e-6F), MulAdd(n, Set(d, -0.693145752F), x));
        // |r| <= ln(2) / 2
        const V reduced = polynomial(r, 0.00138146F, 0.00836871564F, 0.041668389F, 0.166665211F,
                                     0.49999994F, 1.0F, 1.0F);

        // Scaling by 2^n in two halves reaches subnormals and infinity with one rounding.
        const auto whole = BitCast(di, biased);
        const auto half = ShiftLeft<fractionBits>(ShiftRight<1>(whole));
        const auto rest = Sub(ShiftLeft<fractionBits>(whole), half);
        const auto one = BitCast(di, Set(d, 1.0F));
        return Mul(Mul(reduced, BitCast(d, Add(half, one))), BitCast(d, Add(rest, one)));
    } else {
        return SLEEF(exp, u10, a);
    }
}

template <class V>
HWY_INLINE V logarithm(V a) {
    if constexpr (isSingle<V>) {
        const DFromV<V> d;
        const RebindToSigned<DFromV<V>> di;
        const auto bits = BitCast(di, a);
        const auto exponent = ShiftRight<fractionBits>(Sub(bits, BitCast(di, Set(d, 2.0F / 3))));
        const V m = Sub(BitCast(d, Sub(bits, ShiftLeft<fractionBits>(exponent))), Set(d, 1.0F));
        // |m| <= 1/3
        const V tail = polynomial(m, -0.129488334F, 0.140047625F, -0.121671855F, 0.140011594F,
                                  -0.16682303F, 0.20010747F, -0.249997169F, 0.333332092F, -0.5F);
        const V result =
            MulAdd(ConvertTo(d, exponent), Set(d, 0.693147182F), MulAdd(Mul(tail, m), m, m));

        const auto normal = And(Ge(a, Set(d, 0x1p-126F)), Lt(a, Inf(d)));
        if (HWY_LIKELY(AllTrue(d, normal))) {
            return result;
        }
        return IfThenElse(normal, result, SLEEF(log, u10, a));
    } else {
        return SLEEF(log, u10, a);
    }
}

template <class V>
HWY_INLINE V errorFunction(V a) {
    if constexpr (isSingle<V>) {
        const DFromV<V> d;
        const RebindToSigned<DFromV<V>> di;
        const V one = Set(d, 1.0F);
        const V split = Set(d, 0.875F);
        // |a| <= 0.875
        const V excess = polynomial(Mul(a, a), -0.000620325271F, 0.00503218081F, -0.0267914627F,
                                    0.112824552F, -0.376125515F, 0.128379151F);
        const V near = MulAdd(excess, a, a);

        // 0.875 <= |a| <= 4: erf is 1 - 2^power, which rounds to 1 from there on.
        const V size = magnitude(a);
        const V power =
            polynomial(Sub(Min(size, Set(d, 4.0F)), split), -0.00184306235F, 0.0146995373F,
                       -0.0667402595F, -1.19266295F, -3.50604892F, -2.21139836F);
        const V biased = Add(power, Set(d, roundingBias));
        // |r| <= 1/2
        const V r = Sub(power, Sub(biased, Set(d, roundingBias)));
        const V reduced = polynomial(r, 0.00132647238F, 0.00967151299F, 0.0555073358F, 0.240222424F,
                                     0.693147004F, 1.0F);
        const auto scale = Add(ShiftLeft<fractionBits>(BitCast(di, biased)), BitCast(di, one));
        const V far = CopySignToAbs(NegMulAdd(reduced, BitCast(d, scale), one), a);
        return IfThenElse(Gt(size, split), far, near);
    } else {
        return SLEEF(erf, u10, a);
    }
}

}  // namespace anyfire::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
