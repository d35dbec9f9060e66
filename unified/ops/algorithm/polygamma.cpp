// The formulas are Abramowitz and Stegun's 6.4.6 (recurrence), 6.4.7 (reflection) and 6.4.11.
#include "ops/algorithm/polygamma.hpp"

#include <cmath>
#include <numbers>
#include <vector>

#include "ops/checks.hpp"
#include "ops/elementwise.hpp"

namespace anyfire::ops {
namespace {

/// B2, B4, ...
constexpr std::array bernoulli{1.0 / 6,  -1.0 / 30,     1.0 / 42, -1.0 / 30,
                               5.0 / 66, -691.0 / 2730, 7.0 / 6,  -3617.0 / 510};

/// Coefficients, the lowest power first.
using Polynomial = std::vector<double>;

Array valueAt(const Polynomial& polynomial, const Array& x) {
    Array value = scalarLike(x, polynomial.back());
    for (auto next = polynomial.rbegin() + 1; next != polynomial.rend(); ++next) {
        value = value * x + *next;
    }
    return value;
}

/// The asymptotic series' terms in 1 / x^2: B(2k) * (order + 2k - 1)! / (order! * (2k)!).
Polynomial asymptoticSeries(int order, int terms) {
    Polynomial series{0};
    double factor = (order + 1) / 2.0;
    for (int k = 1; k <= terms; ++k) {
        series.push_back(bernoulli.at(k - 1) * factor);
        factor *= (order + 2.0 * k) * (order + 2 * k + 1) / ((2 * k + 1) * (2 * k + 2));
    }
    return series;
}

/// For x >= 0: steps up by the recurrence until the asymptotic series is accurate.
Array ofPositive(int order, const Array& x) {
    const bool precise = x.type() == f64;
    const int steps = precise ? 10 : 6;
    // order! is spread over the factors of each power, which could underflow on its own.
    const double spread = std::pow(std::tgamma(order + 1), 1.0 / (order + 1));

    const Array far = x + steps;
    const Array inverse = 1 / far;
    const Array series =
        0.5 * inverse + valueAt(asymptoticSeries(order, precise ? 8 : 4), inverse * inverse);
    Array total = order == 0 ? series - log(far)
                             : pow(spread * inverse, order) * spread * (series + 1.0 / order);
    for (int step = steps - 1; step >= 0; --step) {
        total = total + pow(spread / (x + step), order + 1);
    }
    return order % 2 == 1 ? total : -total;
}

/// Derivative `order` of pi * cot(pi * x), as a polynomial in cot(pi * x).
Polynomial cotangentDerivative(int order) {
    Polynomial current{0, std::numbers::pi};
    for (int derivative = 0; derivative < order; ++derivative) {
        Polynomial next(current.size() + 1);
        for (size_t degree = 1; degree < current.size(); ++degree) {
            const double term = -std::numbers::pi * static_cast<double>(degree) * current[degree];
            next[degree - 1] += term;
            next[degree + 1] += term;
        }
        current = std::move(next);
    }
    return current;
}

}  // namespace

Array polygamma(int order, const Array& array) {
    requireInRange("order", order, 0, highestPolygammaOrder);
    requireOrdered("in", array);
    const Type type = isFloating(array.type()) ? array.type() : f32;
    const Array x = cast(array, computeType(type));
    const bool odd = order % 2 == 1;

    const Array negative = x < 0;
    const Array direct = ofPositive(order, select(negative, 1 - x, x));
    const Array cotangent = applyReal(AFP_OP_cospi, x) / applyReal(AFP_OP_sinpi, x);
    const Array reflected =
        (odd ? -direct : direct) - valueAt(cotangentDerivative(order), cotangent);
    // At a pole, only the odd orders go the same way on both sides.
    const Array withPoles = choose(x == floor(x), odd ? INFINITY : NAN, reflected);
    return cast(select(negative, withPoles, direct), type);
}

}  // namespace anyfire::ops
