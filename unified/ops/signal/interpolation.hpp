#pragma once

#include <span>

#include "ops/primitives/array.hpp"

namespace anyfire::ops {

/// Where to read along one dim, whose samples lie at start, start + step, and so on.
struct SamplePositions {
    Array positions;
    int dim = 0;
    double start = 0;
    double step = 1;
};

/// Interpolates along one dim or two. Along each of the others, the positions are either the same
/// throughout or as many as the samples. Outside the samples, and at NaN, the result is `offGrid`.
Array interpolate(const Array& samples, std::span<const SamplePositions> axes,
                  af_interp_type method, double offGrid);

}  // namespace anyfire::ops
