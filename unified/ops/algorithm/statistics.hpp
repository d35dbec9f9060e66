// Statistics. Integers give floating results, and f16 is summed in f32.
#pragma once

#include "ops/primitives/primitives.hpp"

namespace anyfire::ops {

/// The type of a mean: f64 for 64-bit integers, f32 for smaller ones, else the type itself.
Type statisticType(Type type);

// The next three are lazy, and give computeType(statisticType()), so that f16 is rounded at most
// once. `weights` is optional: f32 or f64, of a shape that broadcasts to the array's.

Array mean(const Array& array, DimSpan along, const Array& weights = {});

struct Moments {
    Array mean;
    Array variance;  // of a complex array, the mean squared magnitude of its deviations
};

/// Weights count as frequencies: a sample's variance divides by their sum less 1.
Moments moments(const Array& array, DimSpan along, af_var_bias bias, const Array& weights = {});

Array standardDeviation(const Array& array, DimSpan along, af_var_bias bias);

/// For each column, the mean product of the deviations from each whole matrix's mean.
Array covariance(const Array& x, const Array& y, af_var_bias bias);

/// Pearson's coefficient over all elements.
Array correlation(const Array& x, const Array& y);

/// The middle of each sorted row along `dim`; between two, their mean. Computed in `type`.
Array median(const Array& array, int dim, Type type);

}  // namespace anyfire::ops
