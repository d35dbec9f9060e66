#include "tests/programs/cases/element.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "system/text.hpp"

namespace anyfire::programs {
namespace {

constexpr uint64_t halfSign = 0x8000;
constexpr uint64_t halfInfinity = 0x7C00;
constexpr int halfFractions = 1024;

int bitsOf(afp_type type) { return static_cast<int>(8 * afp_size_of(type)); }

double fromHalf(uint64_t bits) {
    const auto exponent = static_cast<int>(bits >> 10 & 31);
    const auto fraction = static_cast<double>(bits % halfFractions);
    double size = exponent == 0 ? std::ldexp(fraction, -24)
                                : std::ldexp(fraction + halfFractions, exponent - 25);
    if (exponent == 31) {
        size = fraction == 0 ? INFINITY : NAN;
    }
    return (bits & halfSign) != 0 ? -size : size;
}

uint64_t toHalf(float number) {
    const uint64_t sign = std::signbit(number) ? halfSign : 0;
    if (!std::isfinite(number)) {
        return sign | halfInfinity | (std::isnan(number) ? halfFractions / 2 : 0);
    }
    const int exponent = std::max(-14, std::ilogb(number));
    const double steps = std::nearbyint(std::ldexp(std::fabs(double{number}), 10 - exponent));
    const auto bits = static_cast<uint64_t>((exponent + 14) * halfFractions + steps);
    return sign | std::min(bits, halfInfinity);
}

Element saturate(afp_type type, long double number) {
    if (bitsOf(type) < 32) {
        return wrap(type, saturate(AFP_S32, number).bits);
    }
    if (std::isnan(number)) {
        return {};
    }
    const auto highest =
        static_cast<long double>(wrap(type, ~0ULL).bits >> (isSigned(type) ? 1 : 0));
    const long double bounded = std::clamp(number, isSigned(type) ? -highest - 1 : 0, highest);
    return wrap(type, bounded < 0 ? static_cast<uint64_t>(static_cast<int64_t>(bounded))
                                  : static_cast<uint64_t>(bounded));
}

}  // namespace

const char* nameOf(afp_type type) {
    static const char* const names[AFP_TYPE_COUNT] = {"f32", "c32", "f64", "c64", "b8",
                                                      "s32", "u32", "u8",  "s64", "u64",
                                                      "s16", "u16", "f16", "s8"};
    return names[type];
}

Element wrap(afp_type type, uint64_t bits) {
    return {bitsOf(type) >= 64 ? bits : bits & ((uint64_t{1} << bitsOf(type)) - 1)};
}

int64_t integerOf(afp_type type, Element element) {
    const int spare = isSigned(type) ? 64 - bitsOf(type) : 0;
    return static_cast<int64_t>(element.bits << spare) >> spare;
}

long double numberOf(afp_type type, Element element) {
    switch (type) {
        case AFP_F16: return fromHalf(element.bits);
        case AFP_F32: return std::bit_cast<float>(static_cast<uint32_t>(element.bits));
        case AFP_F64: return std::bit_cast<double>(element.bits);
        case AFP_U64: return static_cast<long double>(element.bits);
        default: return static_cast<long double>(integerOf(type, element));
    }
}

Element elementOf(afp_type type, long double number) {
    switch (type) {
        case AFP_F16: return {toHalf(static_cast<float>(number))};
        case AFP_F32: return {std::bit_cast<uint32_t>(static_cast<float>(number))};
        case AFP_F64: return {std::bit_cast<uint64_t>(static_cast<double>(number))};
        case AFP_B8: return {number != 0 ? 1U : 0U};
        default: return saturate(type, number);
    }
}

std::string describe(afp_type type, Element element) {
    if (isComplex(type)) {
        return text("{:#x} {:#x}", element.bits, element.high);
    }
    return text("{} ({:#x})", static_cast<double>(numberOf(type, element)), element.bits);
}

}  // namespace anyfire::programs
