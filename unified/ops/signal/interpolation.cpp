#include "ops/signal/interpolation.hpp"

#include <vector>

#include "ops/checks.hpp"
#include "ops/elementwise.hpp"

namespace anyfire::ops {
namespace {

/// One sample that contributes along a dim. A lone one has no weight.
struct Tap {
    Array place;
    Array weight;
};

struct Stencil {
    int dim;
    std::vector<Tap> taps;
};

/// A cubic Hermite curve whose slope at each sample is `tension` times the rise between its two
/// neighbours.
std::vector<Array> cubicWeights(const Array& t, double tension) {
    const Array rest = 1 - t;
    const Array blend = t * t * (3 - 2 * t);
    const Array firstSlope = tension * t * rest * rest;
    const Array secondSlope = -tension * t * t * rest;
    return {-firstSlope, 1 - blend - secondSlope, blend + firstSlope, secondSlope};
}

/// For neighbouring samples, centred on the two that `fraction` lies between.
std::vector<Array> weightsFor(af_interp_type method, const Array& fraction) {
    switch (method) {
        case AF_INTERP_LINEAR_COSINE:
        case AF_INTERP_BILINEAR_COSINE:
            return weightsFor(AF_INTERP_LINEAR, (1 - applyReal(AFP_OP_cospi, fraction)) * 0.5);
        case AF_INTERP_CUBIC:
        case AF_INTERP_BICUBIC: return cubicWeights(fraction, 1);
        case AF_INTERP_CUBIC_SPLINE:
        case AF_INTERP_BICUBIC_SPLINE: return cubicWeights(fraction, 0.5);
        default: return {1 - fraction, fraction};
    }
}

/// `x` counts samples. A tap past an edge reads the edge.
std::vector<Tap> tapsAt(const Array& x, int64_t length, af_interp_type method) {
    const Array whole = method == AF_INTERP_NEAREST ? round(x) : floor(x);
    const auto placeAt = [&](int offset) {
        return clamp(cast(whole, indexType(length)) + offset, 0, static_cast<double>(length - 1));
    };
    if (method == AF_INTERP_NEAREST || method == AF_INTERP_LOWER) {
        return {{placeAt(0), {}}};
    }
    const std::vector<Array> weights = weightsFor(method, x - whole);
    std::vector<Tap> taps;
    int offset = 1 - static_cast<int>(weights.size() / 2);
    for (const Array& weight : weights) {
        taps.push_back({placeAt(offset++), weight});
    }
    return taps;
}

Array weightedSum(const Array& samples, const Dims& dims, std::span<const Stencil> stencils,
                  Picks picks) {
    if (stencils.empty()) {
        return gather(samples, dims, picks);
    }
    Array total;
    for (const Tap& tap : stencils.back().taps) {
        picks[stencils.back().dim].index = tap.place;
        const Array value = weightedSum(samples, dims, stencils.first(stencils.size() - 1), picks);
        const Array term = tap.weight ? value * tap.weight : value;
        total = total ? total + term : term;
    }
    return total;
}

void requireMethod(af_interp_type method, size_t axisCount) {
    requireInRange("method", method, AF_INTERP_NEAREST, AF_INTERP_BICUBIC_SPLINE);
    const bool isPlanar = method == AF_INTERP_BILINEAR || method == AF_INTERP_BILINEAR_COSINE ||
                          method == AF_INTERP_BICUBIC || method == AF_INTERP_BICUBIC_SPLINE;
    if (isPlanar && axisCount == 1) {
        badArgument(AF_ERR_ARG, "method", method, "a method for one dim");
    }
}

/// Checks the arguments on the way.
Dims resultDims(const Array& samples, std::span<const SamplePositions> axes) {
    if (!isFloating(samples.type()) || samples.type() == f16) {
        badArgument(AF_ERR_ARG, "in", nameOf(samples.type()), "f32, f64, c32 or c64");
    }
    const Array& first = axes.front().positions;
    Dims dims = samples.dims();
    Dims shared(1);
    for (const SamplePositions& axis : axes) {
        if (axis.positions.type() != partType(samples.type())) {
            badArgument(AF_ERR_ARG, "pos", nameOf(axis.positions.type()),
                        nameOf(partType(samples.type())));
        }
        requireShape(AF_ERR_SIZE, "pos1", axis.positions, first.dims());
        if (axis.step == 0) {
            badArgument(AF_ERR_ARG, "step", 0, "a distance between samples");
        }
        const int dim = checkedDim(axis.dim);
        dims[dim] = shared[dim] = first.dims(dim);
    }
    if (axes.size() > 1 && axes.front().dim == axes.back().dim) {
        badArgument(AF_ERR_ARG, "dim1", axes.back().dim, "another dim than 'dim0'");
    }
    if (first.dims() != shared) {
        requireShape(AF_ERR_SIZE, "pos", first, dims);
    }
    return dims;
}

}  // namespace

Array interpolate(const Array& samples, std::span<const SamplePositions> axes,
                  af_interp_type method, double offGrid) {
    const Dims dims = resultDims(samples, axes);
    requireMethod(method, axes.size());
    if (samples.isEmpty()) {
        return allocate(dims.elements() == 0 ? dims : Dims(0), samples.type());
    }

    std::vector<Stencil> stencils;
    Array onGrid;
    for (const SamplePositions& axis : axes) {
        const int64_t length = samples.dims(axis.dim);
        const Array x = (axis.positions - axis.start) / axis.step;
        // Adding 1 forgives a position that the division put just past the last sample.
        const Array inside = logicalAnd(x >= 0, x + 1 <= static_cast<double>(length));
        onGrid = onGrid ? logicalAnd(onGrid, inside) : inside;
        stencils.push_back({axis.dim, tapsAt(x, length, method)});
    }
    return select(onGrid, weightedSum(samples, dims, stencils, {}), scalarLike(samples, offGrid));
}

}  // namespace anyfire::ops
