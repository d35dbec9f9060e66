// Running totals, and what is made of them. All run at once.
#pragma once

#include "ops/algorithm/reductions.hpp"

namespace anyfire::ops {

/// As the primitive scan(), for complex arrays too.
Array scanAnyType(afp_combiner combiner, const Array& array, int dim, bool inclusive,
                  const Array& starts = {});

/// The result has the type of a sum. It starts afresh wherever `keys` (optional) changes.
Array runningTotal(af_binary_op op, const Array& array, int dim, bool inclusive,
                   const Array& keys = {});

struct Keyed {
    Array keys;
    Array values;
};

/// Reduces each run of equal neighbours in the vector `keys`, which lies along `dim` of `values`.
Keyed reduceByKey(Reduction reduction, const Array& keys, const Array& values, int dim);

/// The numbers of the elements that are not zero: u32, or u64 where that could overflow.
Array where(const Array& array);

}  // namespace anyfire::ops
