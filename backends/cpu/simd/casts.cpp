// Conversions, as plain loops that the compiler vectorises for each target.
#include <bit>
#include <cmath>
#include <limits>

#include "cpu/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/casts.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace anyfire::cpu::HWY_NAMESPACE {
namespace {

/// Stands for b8 as a cast's target.
enum class Truth : uint8_t {};

template <class To, class From>
HWY_INLINE To saturate(From value) {
    using Limits = std::numeric_limits<To>;
    // Both bounds are powers of two, or zero, and so exact in either float type.
    constexpr From lowest = static_cast<From>(Limits::min());
    constexpr auto highestBit = Limits::max() / 2 + 1;
    constexpr From tooHigh = static_cast<From>(highestBit) * 2;
    const From bounded = value < lowest ? lowest : value;
    const To converted = static_cast<To>(bounded < tooHigh ? bounded : 0);
    return value >= tooHigh ? Limits::max() : converted;
}

template <class To, class From>
HWY_INLINE To convert(From value) {
    if constexpr (std::is_same_v<To, Truth>) {
        return static_cast<Truth>(value != 0);
    } else if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
        return static_cast<To>(saturate<std::conditional_t<sizeof(To) < 4, int32_t, To>>(value));
    } else {
        return static_cast<To>(value);
    }
}

template <class From, class To, To (*Convert)(From) = convert<To, From>>
void castLanes(void* result, const Operand* operands, size_t lanes) {
    const From* HWY_RESTRICT from = static_cast<const From*>(operands[0].data);
    To* HWY_RESTRICT to = static_cast<To*>(result);
    for (size_t lane = 0; lane < lanes; ++lane) {
        to[lane] = Convert(from[lane]);
    }
}

#if HWY_TARGET == HWY_SCALAR
// Highway's own fallback neither rounds nor knows infinity.

constexpr uint32_t halfInfinity = 0x7C00;
constexpr uint32_t halfSign = 0x8000;
constexpr int droppedBits = 13;

float widenHalf(uint16_t half) {
    const uint32_t size = half & ~halfSign;
    const float value = size >= halfInfinity
                            ? std::bit_cast<float>(size << droppedBits | 0x7F800000)
                            : std::bit_cast<float>(size << droppedBits) * 0x1p112F;
    return (half & halfSign) != 0 ? -value : value;
}

uint16_t narrowToHalf(float value) {
    const uint32_t sign = std::signbit(value) ? halfSign : 0;
    const float size = std::fabs(value);
    if (!(size < 65520.0F)) {
        return sign | halfInfinity | (std::isnan(size) ? 0x200 : 0);
    }
    if (size < 0x1p-14F) {
        return sign | static_cast<uint32_t>(std::nearbyint(size * 0x1p24F));
    }
    const auto bits = std::bit_cast<uint32_t>(size * 0x1p-112F);
    const uint32_t tieToEven = (1U << (droppedBits - 1)) - 1 + (bits >> droppedBits & 1);
    return sign | (bits + tieToEven) >> droppedBits;
}

constexpr MapKernel fromHalf = castLanes<uint16_t, float, widenHalf>;
constexpr MapKernel toHalf = castLanes<float, uint16_t, narrowToHalf>;
#else
using Singles = ScalableTag<float>;
using Halves = Rebind<hwy::float16_t, Singles>;
using HalfBits = Rebind<uint16_t, Singles>;
constexpr size_t width = laneCount<Singles>;

void fromHalf(void* result, const Operand* operands, size_t lanes) {
    const Reader<uint16_t, width> from(operands[0]);
    for (size_t next = 0; next < lanes; next += width) {
        const size_t lane = insideTile(next, width, lanes);
        const auto halves = BitCast(Halves(), LoadU(HalfBits(), from.at(lane)));
        StoreU(PromoteTo(Singles(), halves), Singles(), static_cast<float*>(result) + lane);
    }
}

void toHalf(void* result, const Operand* operands, size_t lanes) {
    const Reader<float, width> from(operands[0]);
    for (size_t next = 0; next < lanes; next += width) {
        const size_t lane = insideTile(next, width, lanes);
        const auto halves = DemoteTo(Halves(), LoadU(Singles(), from.at(lane)));
        StoreU(BitCast(HalfBits(), halves), HalfBits(), static_cast<uint16_t*>(result) + lane);
    }
}
#endif

template <class From>
MapKernel castFrom(afp_type to) {
    // Where a cast wraps, the target's sign makes no difference to its bits.
    constexpr bool saturates = std::is_floating_point_v<From>;
    switch (to) {
        case AFP_B8: return castLanes<From, Truth>;
        case AFP_S8:
        case AFP_U8: return castLanes<From, uint8_t>;
        case AFP_S16:
        case AFP_U16: return castLanes<From, uint16_t>;
        case AFP_S32: return castLanes<From, std::conditional_t<saturates, int32_t, uint32_t>>;
        case AFP_U32: return castLanes<From, uint32_t>;
        case AFP_S64: return castLanes<From, std::conditional_t<saturates, int64_t, uint64_t>>;
        case AFP_U64: return castLanes<From, uint64_t>;
        case AFP_F32: return castLanes<From, float>;
        case AFP_F64: return castLanes<From, double>;
        default: return nullptr;
    }
}

MapKernel findCast(afp_type from, afp_type to) {
    switch (from) {
        case AFP_B8:
        case AFP_S8: return castFrom<int8_t>(to);
        case AFP_U8: return castFrom<uint8_t>(to);
        case AFP_S16: return castFrom<int16_t>(to);
        case AFP_U16: return castFrom<uint16_t>(to);
        case AFP_S32: return castFrom<int32_t>(to);
        case AFP_U32: return castFrom<uint32_t>(to);
        case AFP_S64: return castFrom<int64_t>(to);
        case AFP_U64: return castFrom<uint64_t>(to);
        case AFP_F16: return to == AFP_F32 ? fromHalf : nullptr;
        case AFP_F32: return to == AFP_F16 ? toHalf : castFrom<float>(to);
        case AFP_F64: return castFrom<double>(to);
        default: return nullptr;
    }
}

}  // namespace
}  // namespace anyfire::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace anyfire::cpu {

MapKernel castKernel(afp_type from, afp_type to) { return ANYFIRE_DISPATCH(findCast)(from, to); }

}  // namespace anyfire::cpu
#endif
