#include "ops/algorithm/statistics.hpp"

#include <cmath>

#include "ops/algorithm/rows.hpp"
#include "ops/algorithm/sorting.hpp"
#include "ops/checks.hpp"
#include "ops/elementwise.hpp"

namespace anyfire::ops {
namespace {

Array asFloating(const Array& array) {
    return cast(array, computeType(statisticType(array.type())));
}

/// In f64 where the device has it: f32 would round 32-bit integers, and overflow on squares.
Array precise(const Array& array) {
    const bool widens = !isComplex(array.type()) && array.device().hasF64();
    return widens ? cast(array, f64) : asFloating(array);
}

bool isRoundedByF32(Type type) { return type == s32 || type == u32; }

/// How much each element of an array counts towards its row.
class Weighting {
  public:
    Weighting(const Array& values, DimSpan along, const Array& weights) : along_(along) {
        const Type type = partType(values.type());
        if (!weights) {
            total_ = constant(static_cast<double>(rowLength(values.dims(), along)), Dims(1), type);
            return;
        }
        if (weights.type() != f32 && weights.type() != f64) {
            badArgument(AF_ERR_ARG, "weights", nameOf(weights.type()), "f32 or f64");
        }
        requireStretchable(AF_ERR_ARG, "weights", weights, values.dims());
        weights_ = broadcast(cast(weights, type), values.dims());
        total_ = sum(weights_, along);
    }

    const Array& total() const { return total_; }
    Array sumOf(const Array& terms) const {
        return sum(weights_ ? terms * weights_ : terms, along_);
    }
    Array meanOf(const Array& terms) const { return sumOf(terms) / total_; }

  private:
    DimSpan along_;
    Array weights_;
    Array total_;
};

/// What a variance takes from the number of observations.
double correctionFor(af_var_bias bias) {
    requireInRange("bias", bias, AF_VARIANCE_DEFAULT, AF_VARIANCE_POPULATION);
    return bias == AF_VARIANCE_SAMPLE ? 1 : 0;
}

void requireMatchingSamples(const Array& x, const Array& y) {
    requireShape(AF_ERR_ARG, "y", y, x.dims());
    if (x.type() != y.type()) {
        badArgument(AF_ERR_ARG, "y", nameOf(y.type()), text("{}, as 'x' is", nameOf(x.type())));
    }
    requireOrdered("x", x);
}

Array deviations(const Array& values) {
    return values - Weighting(values, DimSpan::all(), {}).meanOf(values);
}

/// The first element of each row.
Array firstOfRows(const Array& array, DimSpan along) {
    return slice(array, whole(withoutRows(array.dims(), along)));
}

/// `centre` is a guess at the mean. The deviations from it would sum to 0 if it were exact, and
/// what is left corrects for it.
Array varianceAround(const Array& centre, const Array& values, const Weighting& weighting,
                     double correction) {
    const Array deviation = values - centre;
    const Array residue = weighting.meanOf(deviation);
    const Array squares =
        weighting.sumOf(absSquared(deviation)) - absSquared(residue) * weighting.total();
    return choose(squares < 0, 0, squares) / (weighting.total() - correction);
}

}  // namespace

Type statisticType(Type type) {
    if (isFloating(type)) {
        return type;
    }
    return sizeOf(type) == sizeof(double) ? f64 : f32;
}

Array mean(const Array& array, DimSpan along, const Array& weights) {
    const Array values = asFloating(array);
    const Weighting weighting(values, along, weights);
    Array plain = weighting.meanOf(values);
    if (array.type() != f32 && array.type() != f64) {
        return plain;
    }
    // A sum can overflow where the mean does not. A scaled one, taken in the same pass, cannot.
    constexpr double headroom = 0x1p60;
    const Array rescued = weighting.meanOf(values * (1 / headroom)) * headroom;
    return select(abs(plain) < INFINITY, plain, rescued);
}

Moments moments(const Array& array, DimSpan along, af_var_bias bias, const Array& weights) {
    const double correction = correctionFor(bias);
    const Array centre = mean(array, along, weights);
    const auto around = [&](const Array& guess, const Array& values) -> Moments {
        const Weighting weighting(values, along, weights);
        return {centre, cast(varianceAround(guess, values, weighting, correction), centre.type())};
    };

    // Rows that stay in the cache or in registers can be read twice for nothing. Others are read
    // once: in f64 any element is a good enough centre for f32, and none needs a pass to find.
    constexpr int64_t longestCachedRow = 16384;
    constexpr int64_t longestCachedStridedRow = 64;
    const bool isDenseRow = rowLength(array.dims(), {0, along.first}) == 1;
    const bool isLong =
        rowLength(array.dims(), along) > (isDenseRow ? longestCachedRow : longestCachedStridedRow);
    if (isLong && centre.type() == f32 && !weights && !array.isEmpty() && array.device().hasF64()) {
        return around(precise(firstOfRows(array, along)), precise(array));
    }
    if (isRoundedByF32(array.type())) {
        return around(precise(centre), precise(array));
    }
    return around(centre, asFloating(array));
}

Array standardDeviation(const Array& array, DimSpan along, af_var_bias bias) {
    requireOrdered("in", array);
    return sqrt(moments(array, along, bias).variance);
}

Array covariance(const Array& x, const Array& y, af_var_bias bias) {
    if (x.dims().rank() > 2) {
        badArgument(AF_ERR_ARG, "x", toString(x.dims()), "a vector or a matrix");
    }
    requireMatchingSamples(x, y);
    const double count = static_cast<double>(x.dims(0)) - correctionFor(bias);
    const auto valuesOf = isRoundedByF32(x.type()) ? precise : asFloating;
    return cast(sum(deviations(valuesOf(x)) * deviations(valuesOf(y)), 0) / count,
                statisticType(x.type()));
}

Array correlation(const Array& x, const Array& y) {
    requireMatchingSamples(x, y);
    const Array dx = deviations(precise(x));
    const Array dy = deviations(precise(y));
    const DimSpan all = DimSpan::all();
    return sum(dx * dy, all) / (sqrt(sum(dx * dx, all)) * sqrt(sum(dy * dy, all)));
}

Array median(const Array& array, int dim, Type type) {
    requireElements(AF_ERR_ARG, "in", array);
    const Array sorted = sort(array, dim);
    const int64_t length = array.dims(dim);
    const auto at = [&](int64_t place) {
        return cast(slice(sorted, dim, {place, 1}), computeType(type));
    };
    Array middle = at(length / 2);
    if (length % 2 == 0) {
        // Halved first, since the sum may overflow.
        middle = at(length / 2 - 1) * 0.5 + middle * 0.5;
    }
    return evaluate(cast(middle, type));
}

}  // namespace anyfire::ops
