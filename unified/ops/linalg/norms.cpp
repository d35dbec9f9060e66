#include "ops/linalg/norms.hpp"

#include <cmath>
#include <limits>

#include "ops/elementwise.hpp"
#include "ops/host_number.hpp"
#include "ops/linalg/factorisations.hpp"

namespace anyfire::ops {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// A maximum skips NaN, which a sum of non-negative numbers keeps.
Array largest(const Array& sizes, DimSpan along) {
    const Array total = reduce(AFP_SUM, sizes, along);
    return choose(isNaN(total), total, reduce(AFP_MAX, sizes, along));
}

Array normsOfColumns(const Array& sizes, double p) {
    if (p == infinity) {
        return largest(sizes, 0);
    }
    if (p <= 1) {
        return pow(reduce(AFP_SUM, pow(sizes, p), 0), 1 / p);
    }
    const Array peak = reduce(AFP_MAX, sizes, 0);
    const Array unit = choose(logicalAnd(peak > 0, peak < infinity), peak, 1);
    return unit * pow(reduce(AFP_SUM, pow(sizes / unit, p), 0), 1 / p);
}

double combined(afp_combiner combiner, const Array& terms) {
    return fetchNumber(reduce(combiner, terms, DimSpan::all())).real;
}

double vectorNorm(const Array& sizes, double p) {
    if (p == infinity) {
        return fetchNumber(largest(sizes, DimSpan::all())).real;
    }
    const double total = combined(AFP_SUM, pow(sizes, p));
    // Below this, terms that underflowed could have mattered.
    const double leastSafe = sizes.type() == f64 ? 1e-270 : 1e-20;
    if (p >= 1 && (total == infinity || total < leastSafe)) {
        const double peak = combined(AFP_MAX, sizes);
        if (peak > 0 && peak < infinity) {
            return peak * std::pow(combined(AFP_SUM, pow(sizes / peak, p)), 1 / p);
        }
    }
    return p == 2 ? std::sqrt(total) : std::pow(total, 1 / p);
}

}  // namespace

double norm(const Array& matrix, af_norm_type type, double p, double q) {
    requireOneMatrix("in", matrix);
    if (!isFloating(matrix.type())) {
        badArgument(AF_ERR_ARG, "in", nameOf(matrix.type()), "a floating type");
    }
    if (matrix.isEmpty()) {
        return 0;
    }
    const Array sizes = abs(widened(matrix));
    switch (type) {
        case AF_NORM_VECTOR_1: return vectorNorm(sizes, 1);
        case AF_NORM_VECTOR_2: return vectorNorm(sizes, 2);
        case AF_NORM_VECTOR_P: return vectorNorm(sizes, p);
        case AF_NORM_VECTOR_INF: return vectorNorm(sizes, infinity);
        case AF_NORM_MATRIX_1: return vectorNorm(evaluate(reduce(AFP_SUM, sizes, 0)), infinity);
        case AF_NORM_MATRIX_INF: return vectorNorm(evaluate(reduce(AFP_SUM, sizes, 1)), infinity);
        case AF_NORM_MATRIX_L_PQ: return vectorNorm(evaluate(normsOfColumns(sizes, p)), q);
        case AF_NORM_MATRIX_2:
            fail(AF_ERR_NOT_SUPPORTED,
                 "AF_NORM_MATRIX_2 is not supported: take the first singular value from svd");
        default: badArgument(AF_ERR_NOT_SUPPORTED, "type", type, "an af_norm_type");
    }
}

}  // namespace anyfire::ops
