// Kernels that make one tile from others, lane by lane.
#pragma once

#include <anyfire/plugin/program.h>

#include <cstddef>

namespace anyfire::cpu {

/// These kernels work in whole vectors. With at least this many lanes they stay inside their tiles,
/// by overlapping the last vector with the one before. With fewer, tiles must have room for this
/// many.
inline constexpr size_t paddedLanes = 128;

struct Operand {
    const void* data;
    bool uniform;  ///< one element that stands for every lane
};

/// The result overlaps no operand.
using MapKernel = void (*)(void* result, const Operand* operands, size_t lanes);

/// Null if the operation does not take this type.
MapKernel operationKernel(afp_op op, afp_type operandType);

MapKernel selectKernel(size_t elementBytes);

/// Null unless both types are real, and f16 meets only f32. A uniform operand means one lane.
MapKernel castKernel(afp_type from, afp_type to);

}  // namespace anyfire::cpu
