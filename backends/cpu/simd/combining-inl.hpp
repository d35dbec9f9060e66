// The arithmetic of each afp_combiner, on numbers and on vectors.
#if defined(ANYFIRE_CPU_COMBINING_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ANYFIRE_CPU_COMBINING_INL
#undef ANYFIRE_CPU_COMBINING_INL
#else
#define ANYFIRE_CPU_COMBINING_INL
#endif

#include <limits>

#include "cpu/simd/combiners.hpp"
#include "cpu/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace anyfire::cpu::HWY_NAMESPACE {

template <afp_combiner Kind, class T>
struct Combining {
    using D = ScalableTag<T>;
    using V = Vec<D>;
    using Limits = std::numeric_limits<T>;
    static constexpr size_t width = laneCount<D>;
    static constexpr bool isFloat = std::is_floating_point_v<T>;

    static constexpr T identity() {
        switch (Kind) {
            case AFP_SUM: return 0;
            case AFP_PRODUCT: return 1;
            case AFP_MIN: return isFloat ? Limits::infinity() : Limits::max();
            default: return isFloat ? -Limits::infinity() : Limits::min();
        }
    }

    /// A total of MIN or MAX is never NaN, so comparing skips those.
    static HWY_INLINE T combine(T total, T value) {
        switch (Kind) {
            case AFP_SUM: return total + value;
            case AFP_PRODUCT: return total * value;
            case AFP_MIN: return value < total ? value : total;
            default: return value > total ? value : total;
        }
    }

    static HWY_INLINE V combine(V total, V value) {
        if constexpr (Kind == AFP_SUM) {
            return Add(total, value);
        } else if constexpr (Kind == AFP_PRODUCT) {
            return Mul(total, value);
        } else if constexpr (isFloat && (!HWY_ARCH_X86 || HWY_TARGET == HWY_SCALAR)) {
            return IfThenElse(Kind == AFP_MIN ? Lt(value, total) : Gt(value, total), value, total);
        } else {
            // x86 gives the second operand if either is NaN.
            return Kind == AFP_MIN ? Min(value, total) : Max(value, total);
        }
    }
};

}  // namespace anyfire::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
