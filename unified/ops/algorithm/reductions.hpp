// Reductions of any type, with ArrayFire's result types. Those of real arrays are lazy.
#pragma once

#include "ops/primitives/primitives.hpp"

namespace anyfire::ops {

/// min and max skip NaN, and order complex numbers by magnitude.
enum class Reduction { sum, product, min, max, count, anyTrue, allTrue };

/// What a reduction comes to: combine the values, and cast the result.
struct Terms {
    afp_combiner combiner;
    Array values;
    Type resultType;
};

/// `length` is that of a row: a count is u64 where a u32 could overflow.
Terms termsOf(Reduction reduction, const Array& array, int64_t length);

/// One element that leaves any other of the type unchanged when combined with it.
Array identityOf(afp_combiner combiner, Type type);

/// The reduced dims become 1. An empty row gives the identity.
Array reduce(Reduction reduction, const Array& array, DimSpan along);

inline Array sum(const Array& array, DimSpan along) { return reduce(Reduction::sum, array, along); }

/// As reduce(), except that an empty `dim` stays empty.
Array reduceAlong(Reduction reduction, const Array& array, int64_t dim);
/// As reduce(), except that an empty array has no min or max.
Array reduceWhole(Reduction reduction, const Array& array);

/// For anyTrue or allTrue over the whole array. Waits for the device.
bool holds(Reduction quantifier, const Array& condition);

/// A complex number is NaN if either part is.
Array replaceNaN(const Array& array, double replacement);

/// Values, and as u32 the place in its row where each was found.
struct Found {
    Array values;
    Array places;
};

/// For min or max. Of equal values, min finds the last and max the first.
Found findExtreme(Reduction reduction, const Array& array, DimSpan along);

/// The greatest of the first `lengths` (u32) elements of each row. A length of 0 finds the first.
Found findRaggedMax(const Array& array, const Array& lengths, int dim);

}  // namespace anyfire::ops
