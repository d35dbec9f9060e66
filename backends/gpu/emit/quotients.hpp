// CUDA's IEEE division and square root of f32 each branch on whether their operands are ordinary,
// which keeps a thread's points from overlapping. These give the same bits with one branch for all.
#pragma once

#include "gpu/emit/body.hpp"

namespace anyfire::gpu {

/// The chunks to pass to writeQuotients() before a thread's step: a few at a time, else none.
std::span<const Chunk> batchAt(const Tiling& tiling, const std::vector<Chunk>& chunks, int step);

/// Writes the divisions and square roots among `ids`, for all the points of the chunks.
void writeQuotients(Body& body, const std::vector<int32_t>& ids, std::span<const Chunk> chunks);

}  // namespace anyfire::gpu
