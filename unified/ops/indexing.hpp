// Reading and writing the part of an array that sequences and index arrays select.
#pragma once

#include <af/seq.h>

#include "ops/primitives/primitives.hpp"

namespace anyfire::ops {

/// What is selected along one dim: `positions` (any shape), or if that is null, `range`.
struct Selector {
    Range range;
    Array positions;
};

/// The cross product of its selectors.
using Selection = std::array<Selector, maxDims>;

Selection selectAll(const Dims& dims);
Dims dimsOf(const Selection& selection);
/// Whether it has no index array.
bool isRegular(const Selection& selection);

/// What ArrayFire's sequence means along a dim of this extent. Fails if it leaves the dim.
Range resolve(const af_seq& sequence, int64_t extent);

/// `positions`, once its type is known to be one that can index.
const Array& requirePositions(const Array& positions);
/// Where the b8 `mask` is true, as a column of indices.
Array positionsOf(const Array& mask);

/// Whether each index, of any real type, lies in [0, extent) once it is truncated.
Array isInRange(const Array& index, int64_t extent);
/// Each index if it is in range. Otherwise extent - 1 - (i mod extent) for an i past the end, and
/// (-i - 1) mod extent for a negative one.
Array reflectIndex(const Array& index, int64_t extent);

/// Stores the array. Ranges that run forwards, densely along dim 0, give a view of its buffer.
Array readSelection(const Array& array, const Selection& selection);
/// The same for one index that runs over all the elements; it gives a column.
Array readInDenseOrder(const Array& array, const Selector& selector);

/// Whether copying it takes well over a launch's time.
bool isCostlyToCopy(const Array& array);
/// Whether `whole` is costly to copy, and `part` far less so.
bool isSmallBeside(const Array& part, const Array& whole);
/// Whether it is lazy, and small beside the buffers that it keeps alive.
bool readsFarMoreThanItself(const Array& array);

/// Stores a small part at once, since a lazy one would keep all of `whole` alive.
Array storedIfSmall(Array part, const Array& whole);

/// `values` as the right side of an assignment to `dims` elements of `type`; it fails unless they
/// fit. With `spread` they may be any shape that broadcasts. Only `converts` allows another type.
Array fitValues(const Array& values, const Dims& dims, Type type, bool converts, bool spread);

/// At once and in place, with values from fitValues(). Positions out of range are skipped.
void writeSelection(const Array& target, const Selection& selection, const Array& values);

}  // namespace anyfire::ops
