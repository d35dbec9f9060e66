#include "tests/programs/operations.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>
#include <stdexcept>

namespace anyfire::programs {
namespace {

Element truth(bool holds) { return {holds ? 1U : 0U}; }

uint64_t integerPower(uint64_t base, uint64_t exponent) {
    if (exponent == 0) {
        return 1;
    }
    const uint64_t root = integerPower(base, exponent / 2);
    return root * root * (exponent % 2 == 1 ? base : 1);
}

Element applyToIntegers(afp_op op, afp_type type, Element left, Element right) {
    __extension__ using Wide = __int128;
    const auto widen = [type](Element element) {
        return isSigned(type) ? Wide{integerOf(type, element)} : Wide{element.bits};
    };
    const auto narrow = [type](Wide number) { return wrap(type, static_cast<uint64_t>(number)); };
    const Wide a = widen(left);
    const Wide b = widen(right);
    const bool shifts = b >= 0 && b < 8 * static_cast<int>(afp_size_of(type));
    switch (op) {
        case AFP_OP_add: return narrow(a + b);
        case AFP_OP_sub: return narrow(a - b);
        case AFP_OP_mul: return wrap(type, left.bits * right.bits);
        case AFP_OP_div: return narrow(b == 0 ? 0 : a / b);
        case AFP_OP_mod: return narrow(b == 0 ? a : a % b);
        case AFP_OP_min: return a < b ? left : right;
        case AFP_OP_max: return a > b ? left : right;
        case AFP_OP_pow:
            return b >= 0 || a == 1 || a == -1 ? wrap(type, integerPower(left.bits, right.bits))
                                               : Element{};
        case AFP_OP_eq: return truth(a == b);
        case AFP_OP_ne: return truth(a != b);
        case AFP_OP_lt: return truth(a < b);
        case AFP_OP_le: return truth(a <= b);
        case AFP_OP_both: return truth(a != 0 && b != 0);
        case AFP_OP_either: return truth(a != 0 || b != 0);
        case AFP_OP_is_false: return truth(a == 0);
        case AFP_OP_bit_and: return narrow(a & b);
        case AFP_OP_bit_or: return narrow(a | b);
        case AFP_OP_bit_xor: return narrow(a ^ b);
        case AFP_OP_bit_not: return narrow(~a);
        case AFP_OP_shl: return shifts ? wrap(type, left.bits << right.bits) : Element{};
        case AFP_OP_shr: return narrow(a >> (shifts ? right.bits : 127));
        default: throw std::logic_error("the reference lacks an integer operation");
    }
}

/// sin(pi x), exact at the whole numbers.
long double sinPi(long double x) {
    long double turn = std::remainder(x, 2.0L);
    if (std::fabs(turn) > 0.5L) {
        turn = std::copysign(1.0L, turn) - turn;
    }
    return std::sin(std::numbers::pi_v<long double> * turn);
}

/// The functions that are rounded from a more precise result.
long double approximate(afp_op op, long double a, long double b) {
    switch (op) {
        // glibc's powl is wrong for an exponent of -2^63.
        case AFP_OP_pow: return std::pow(static_cast<double>(a), static_cast<double>(b));
        case AFP_OP_atan2: return std::atan2(a, b);
        case AFP_OP_hypot: return std::hypot(a, b);
        case AFP_OP_rsqrt: return 1 / std::sqrt(a);
        case AFP_OP_cbrt: return std::cbrt(a);
        case AFP_OP_exp: return std::exp(a);
        case AFP_OP_exp2: return std::exp2(a);
        case AFP_OP_expm1: return std::expm1(a);
        case AFP_OP_log: return std::log(a);
        case AFP_OP_log2: return std::log2(a);
        case AFP_OP_log10: return std::log10(a);
        case AFP_OP_log1p: return std::log1p(a);
        case AFP_OP_sin: return std::sin(a);
        case AFP_OP_cos: return std::cos(a);
        case AFP_OP_tan: return std::tan(a);
        case AFP_OP_sinpi: return sinPi(a);
        case AFP_OP_cospi: return sinPi(0.5L - std::fabs(std::remainder(a, 2.0L)));
        case AFP_OP_asin: return std::asin(a);
        case AFP_OP_acos: return std::acos(a);
        case AFP_OP_atan: return std::atan(a);
        case AFP_OP_sinh: return std::sinh(a);
        case AFP_OP_cosh: return std::cosh(a);
        case AFP_OP_tanh: return std::tanh(a);
        case AFP_OP_asinh: return std::asinh(a);
        case AFP_OP_acosh: return std::acosh(a);
        case AFP_OP_atanh: return std::atanh(a);
        case AFP_OP_erf: return std::erf(a);
        case AFP_OP_erfc: return std::erfc(a);
        case AFP_OP_tgamma: return std::tgamma(a);
        case AFP_OP_lgamma: return std::lgamma(a);
        default: throw std::logic_error("the reference lacks a float operation");
    }
}

template <class T, class Bits>
Element applyToFloats(afp_op op, Element first, Element second, Element third) {
    const auto number = [](Element element) {
        return std::bit_cast<T>(static_cast<Bits>(element.bits));
    };
    const auto element = [](T result) { return Element{std::bit_cast<Bits>(result)}; };
    const T a = number(first);
    const T b = number(second);
    switch (op) {
        case AFP_OP_add: return element(a + b);
        case AFP_OP_sub: return element(a - b);
        case AFP_OP_mul: return element(a * b);
        case AFP_OP_div: return element(a / b);
        case AFP_OP_mod: return element(std::fmod(a, b));
        case AFP_OP_remainder: return element(std::remainder(a, b));
        case AFP_OP_fma: return element(std::fma(a, b, number(third)));
        case AFP_OP_min: return element(std::fmin(a, b));
        case AFP_OP_max: return element(std::fmax(a, b));
        case AFP_OP_eq: return truth(a == b);
        case AFP_OP_ne: return truth(a != b);
        case AFP_OP_lt: return truth(a < b);
        case AFP_OP_le: return truth(a <= b);
        case AFP_OP_neg: return element(-a);
        case AFP_OP_abs: return element(std::fabs(a));
        case AFP_OP_signbit: return truth(std::signbit(a));
        case AFP_OP_isnan: return truth(std::isnan(a));
        case AFP_OP_isinf: return truth(std::isinf(a));
        case AFP_OP_round: return element(std::round(a));
        case AFP_OP_trunc: return element(std::trunc(a));
        case AFP_OP_floor: return element(std::floor(a));
        case AFP_OP_ceil: return element(std::ceil(a));
        case AFP_OP_sqrt: return element(std::sqrt(a));
        case AFP_OP_pair:
            return sizeof(T) == 4 ? Element{first.bits | second.bits << 32}
                                  : Element{first.bits, second.bits};
        default: return element(static_cast<T>(approximate(op, a, b)));
    }
}

}  // namespace

Element applyOperation(afp_op op, afp_type operandType, Element a, Element b, Element c) {
    switch (operandType) {
        case AFP_F32: return applyToFloats<float, uint32_t>(op, a, b, c);
        case AFP_F64: return applyToFloats<double, uint64_t>(op, a, b, c);
        case AFP_C32: return wrap(AFP_F32, op == AFP_OP_real ? a.bits : a.bits >> 32);
        case AFP_C64: return {op == AFP_OP_real ? a.bits : a.high};
        default: return applyToIntegers(op, operandType, a, b);
    }
}

Element castElement(afp_type from, afp_type to, Element element) {
    if (isFloat(from) || isFloat(to) || to == AFP_B8) {
        return elementOf(to, numberOf(from, element));
    }
    return wrap(to, static_cast<uint64_t>(integerOf(from, element)));
}

std::array<uint32_t, 4> philox(std::array<uint32_t, 4> counter, uint64_t key) {
    auto lowKey = static_cast<uint32_t>(key);
    auto highKey = static_cast<uint32_t>(key >> 32);
    for (int round = 0; round < 10; ++round) {
        const uint64_t first = uint64_t{0xD2511F53} * counter[0];
        const uint64_t second = uint64_t{0xCD9E8D57} * counter[2];
        counter = {static_cast<uint32_t>(second >> 32) ^ counter[1] ^ lowKey,
                   static_cast<uint32_t>(second),
                   static_cast<uint32_t>(first >> 32) ^ counter[3] ^ highKey,
                   static_cast<uint32_t>(first)};
        lowKey += 0x9E3779B9;
        highKey += 0xBB67AE85;
    }
    return counter;
}

}  // namespace anyfire::programs
