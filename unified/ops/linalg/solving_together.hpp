// Many small systems at once. A library call for each would cost far more than its arithmetic, so
// here each step is one array operation over the whole batch.
#pragma once

#include "ops/primitives/array.hpp"

namespace anyfire::ops {

/// Whether that is faster for this batch of matrices than a library call for each.
bool isWorthSolvingTogether(const Array& matrices, const Array& right);

/// An upper triangular system with the same solution, or least-squares solution, as another.
struct Triangulated {
    Array upper;
    Array right;
};

/// `a` is square or tall, and has the batches of `b`.
Triangulated triangulateTogether(const Array& a, const Array& b);

/// Reads only the upper half of each triangle.
Array substituteTogether(const Triangulated& system, bool hasUnitDiagonal);

}  // namespace anyfire::ops
