// The op table as Operation<op>, and the arithmetic that its cpu column names.
#if defined(ANYFIRE_CPU_TABLE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ANYFIRE_CPU_TABLE_INL
#undef ANYFIRE_CPU_TABLE_INL
#else
#define ANYFIRE_CPU_TABLE_INL
#endif

#include "cpu/simd/maths-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace anyfire::cpu::HWY_NAMESPACE {

template <class V>
inline constexpr bool isFloat = std::is_floating_point_v<TFromV<V>>;

template <class T>
HWY_INLINE T integerQuotient(T a, T b) {
    const bool negates = std::is_signed_v<T> && b == T(-1);
    const T divisor = ((b == 0) | negates) ? 1 : b;
    T quotient = 0;
    if constexpr (sizeof(T) == 4) {
        // Exact at this width, and it has a vector instruction.
        quotient = static_cast<T>(static_cast<double>(a) / static_cast<double>(divisor));
    } else {
        quotient = a / divisor;
    }
    quotient = negates ? T{0} - a : quotient;
    return b == 0 ? 0 : quotient;
}

template <class T>
T integerPower(T base, T exponent) {
    if constexpr (std::is_signed_v<T>) {
        if (exponent < 0) {
            const bool unit = base == 1 || base == -1;
            return unit ? ((exponent & 1) != 0 ? base : 1) : 0;
        }
    }
    T result = 1;
    for (; exponent != 0; exponent >>= 1) {
        result *= (exponent & 1) != 0 ? base : 1;
        base *= base;
    }
    return result;
}

template <class V>
HWY_INLINE V divide(V a, V b) {
    if constexpr (isFloat<V>) {
        return Div(a, b);
    } else {
        return eachLane(a, b, integerQuotient<TFromV<V>>);
    }
}

template <class V>
HWY_INLINE V modulo(V a, V b) {
    if constexpr (isFloat<V>) {
        return truncatedRemainder(a, b);
    } else {
        return Sub(a, Mul(divide(a, b), b));
    }
}

template <class V>
HWY_INLINE V power(V a, V b) {
    if constexpr (isFloat<V>) {
        const V fast = SLEEF(pow, u10, a, b);
        return trustedOr(Not(IsInf(fast)), fast, a, b,
                         [](auto x, auto y) { return std::pow(x, y); });
    } else {
        return eachLane(a, b, integerPower<TFromV<V>>);
    }
}

/// Rounds once on every target, which MulAdd does not.
template <class V>
HWY_INLINE V fused(V a, V b, V c) {
#if HWY_TARGET == HWY_SCALAR
    return V(std::fma(a.raw, b.raw, c.raw));
#else
    return MulAdd(a, b, c);
#endif
}

template <class V>
HWY_INLINE V least(V a, V b) {
    if constexpr (isFloat<V>) {
        return IfThenElse(Or(Lt(b, a), IsNaN(a)), b, a);
    } else {
        return Min(a, b);
    }
}

template <class V>
HWY_INLINE V greatest(V a, V b) {
    if constexpr (isFloat<V>) {
        return IfThenElse(Or(Gt(b, a), IsNaN(a)), b, a);
    } else {
        return Max(a, b);
    }
}

template <class V>
HWY_INLINE auto atMost(V a, V b) {
    if constexpr (isFloat<V>) {
        return Le(a, b);
    } else {
        return Not(Lt(b, a));
    }
}

template <class V>
HWY_INLINE auto truth(V a) {
    return Not(Eq(a, Zero(DFromV<V>())));
}

template <class V>
HWY_INLINE auto hasSignBit(V a) {
    const RebindToSigned<DFromV<V>> di;
    return RebindMask(DFromV<V>(), Lt(BitCast(di, a), Zero(di)));
}

template <class V>
HWY_INLINE V roundAway(V a) {
    const DFromV<V> d;
    const V whole = Trunc(a);
    const auto goesOn = Ge(magnitude(Sub(a, whole)), Set(d, 0.5F));
    return CopySign(Add(magnitude(whole), IfThenElseZero(goesOn, Set(d, 1))), a);
}

template <class V>
HWY_INLINE V longestShift(V) {
    return Set(DFromV<V>(), 8 * sizeof(TFromV<V>) - 1);
}

template <class V>
HWY_INLINE V shiftLeft(V a, V count) {
    const V bounded = And(count, longestShift(a));
    return IfThenElseZero(Eq(bounded, count), Shl(a, bounded));
}

template <class V>
HWY_INLINE V shiftRight(V a, V count) {
    const V bounded = And(count, longestShift(a));
    if constexpr (std::is_signed_v<TFromV<V>>) {
        return Shr(a, IfThenElse(Eq(bounded, count), count, longestShift(a)));
    } else {
        return IfThenElseZero(Eq(bounded, count), Shr(a, bounded));
    }
}

enum class Domain { INTEGER, FLOAT, NUMBER, TRUTH, PAIR };
enum class Result { SAME, TRUTH, PART, PAIR };

template <afp_op>
struct Operation;

#define AFP_OP(name, operandCount, operandDomain, resultKind, cost, cpu, gpu)      \
    template <>                                                                    \
    struct Operation<AFP_OP_##name> {                                              \
        static constexpr int arity = operandCount;                                 \
        static constexpr Domain domain = Domain::operandDomain;                    \
        static constexpr Result result = Result::resultKind;                       \
        template <class D, class V>                                                \
        static HWY_INLINE auto apply([[maybe_unused]] D d, [[maybe_unused]] V a,   \
                                     [[maybe_unused]] V b, [[maybe_unused]] V c) { \
            return cpu;                                                            \
        }                                                                          \
    };
#include <anyfire/ops.def>
#undef AFP_OP

}  // namespace anyfire::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
