// Blocks of larger matrices and transposed views go to a library where they lie.
#pragma once

#include <anyfire/plugin/math.h>

#include <optional>

#include "ops/primitives/primitives.hpp"

namespace anyfire::ops {

/// Matrices as a library sees them. The storage keeps their memory alive, and has a stride of 0
/// along a dim that repeats.
struct Placed {
    Storage storage;
    afp_transposition transposition;
    int64_t leading;

    afp_operand operandAt(int64_t offset, int64_t batchStride = 0) const;
};

/// For a library that is to apply `transposition`. Evaluates the matrices unless they are a view.
std::optional<Placed> placeWithoutCopy(const Array& matrices, afp_transposition transposition);

/// The same, with a dense copy where there is no other way.
Placed place(const Array& matrices, afp_transposition transposition);

}  // namespace anyfire::ops
