// CUDA's single-pass scan (Merrill and Garland's decoupled look-back). Each group is one tile of a
// row, or of as many rows as it has warps. It publishes its own total at once, and its running
// total when it knows those before it. The ones that it waits for are running or done because
// groups start in order, which NVIDIA's GPUs do but its manuals do not promise.
#pragma once

#include "gpu/emit/group.hpp"

namespace anyfire::gpu {

void publishTileTotal(Source& source, const Tiling& tiling, const Total& total);

/// The merged state of the earlier tiles, for every thread. It ends with a barrier.
std::string lookBack(Source& source, const Tiling& tiling, const Total& total);

}  // namespace anyfire::gpu
