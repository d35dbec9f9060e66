// Sorts of real arrays along any dim. All are stable, and NaN ranks above +Inf.
#pragma once

#include "ops/algorithm/scans.hpp"

namespace anyfire::ops {

Array sort(const Array& array, int dim, bool ascending = true);

Found sortWithPlaces(const Array& array, int dim, bool ascending = true);

/// `values` may have any type.
Keyed sortByKey(const Array& keys, const Array& values, int dim, bool ascending = true);

/// The first `k` of each column once sorted. A `dim` of -1 is the first that is longer than 1.
Found topK(const Array& array, int k, int dim, af_topk_function order);

}  // namespace anyfire::ops
