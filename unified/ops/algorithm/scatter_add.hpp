// Sums over repeated indices. Both run at once, in any order, and leave `base` as it is.
#pragma once

#include "ops/primitives/primitives.hpp"

namespace anyfire::ops {

/// `base` with `values`, of the same type, added as the primitive scatter() would place them.
Array addAt(const Array& base, const Dims& dims, const Picks& picks, const Array& values,
            const Array& valid = {});

/// `base` with slice i of `values` along `dim` added to its slice indices[i]. The values are
/// converted to its type. An index out of range is skipped.
Array scatterAdd(const Array& base, const Array& indices, const Array& values, int dim);

}  // namespace anyfire::ops
