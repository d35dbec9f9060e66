// The text of the sort's kernels. Keys move as they are, and are compared by a rank that is worked
// out from their bits.
#pragma once

#include "gpu/device.hpp"

namespace anyfire::gpu {

constexpr int digitBits = 8;
constexpr int digitCount = 1 << digitBits;

enum class SortStep : int32_t {
    /// Several short columns to a group, by a merge sort in local memory.
    Merge,
    /// A column to a group, through all its digits in local memory.
    Whole,
    /// How many keys of each segment have each digit.
    Histogram,
    /// Moves the keys by one digit, a segment to a group.
    Distribute
};

/// Everything that decides a sort kernel's text.
struct SortForm {
    SortStep step;
    afp_type keyType;
    int32_t hasPositions;
    int32_t groupSize;
    int32_t keysPerThread;
    /// CUDA's one-sweep sort (Adinets and Merrill): one histogram serves all the digits, and a
    /// group, which takes one tile, looks back at the counts of the groups before it.
    int32_t looksBack;
    /// Counts take 64 bits.
    int32_t isWide;
};

/// The kernels' one structure argument. They also take: keys, sorted keys, positions, sorted
/// positions, the histogram, and the tiles' counts for looking back.
struct SortJob {
    int64_t keysOffset;
    int64_t sortedOffset;
    int64_t positionsOffset;
    int64_t sortedPositionsOffset;
    int64_t length;
    int64_t columns;
    int64_t segments;
    int64_t segmentLength;
    /// All ones for a descending sort.
    uint64_t flip;
    /// The key that ranks last, which fills a tile up.
    uint64_t filler;
    int64_t pass;
};

/// The bits of the key that ranks last.
uint64_t lastKey(afp_type type, bool descending);

const char* entryName(SortStep step);
std::string sortSource(const SortForm& form, const Traits& traits);

}  // namespace anyfire::gpu
