#include "ops/powers.hpp"

#include <cmath>

#include "ops/elementwise.hpp"

namespace anyfire::ops {
namespace {

Array square(const Array& x) { return x * x; }

/// Unlike sqrt(), pow() gives +0 for -0 and +Inf for -Inf.
Array halfPower(const Array& x) { return choose(x == -INFINITY, INFINITY, abs(sqrt(x))); }

struct Shortcut {
    double exponent;
    Array (*power)(const Array& base);
};

constexpr Shortcut shortcuts[] = {
    {-1, [](const Array& x) { return 1 / x; }},
    {0.5, halfPower},
    {1, [](const Array& x) { return x; }},
    {2, square},
    {3, [](const Array& x) { return square(x) * x; }},
    {4, [](const Array& x) { return square(square(x)); }},
};

}  // namespace

Array floatPower(const Array& base, const Array& exponent) {
    const std::optional<double> known = constantValue(exponent);
    for (const Shortcut& shortcut : shortcuts) {
        if (known == shortcut.exponent) {
            return broadcast(shortcut.power(base), broadcastDims(base.dims(), exponent.dims()));
        }
    }
    Array result = apply(AFP_OP_pow, base, exponent);
    if (known) {
        return result;
    }
    // A stored exponent must give the same bits as a lazy constant of its value.
    for (const Shortcut& shortcut : shortcuts) {
        result = select(exponent == shortcut.exponent, shortcut.power(base), result);
    }
    return result;
}

}  // namespace anyfire::ops
