// The choice of schedule, and the rules that the schedules share.
#pragma once

#include <bitset>

#include "gpu/plan/plan.hpp"

namespace anyfire::gpu {

/// The unit in which memory is written. Writing part of one costs a read.
constexpr int sectorBytes = 32;

struct Request {
    const afp_program& program;
    const Traits& traits;
    Alignment alignment;
    Census census;
};

struct Layout {
    Tiling tiling;
    std::array<int64_t, FixedNumberCount> numbers{};
    std::bitset<AFP_MAX_ACCESSES> transposed;
    std::bitset<AFP_MAX_ACCESSES> denseRandom;
    int64_t groups = 1;
    size_t scratchBytes = 0;
    size_t sharedBytes = 0;
    bool isSlowerThanItsStages = false;
};

Layout chooseLayout(const Request& request);

// One for each family of programs.
Layout layOutStores(const Request& request);
Layout layOutScatter(const Request& request);
Layout layOutReductions(const Request& request);
Layout layOutScan(const Request& request);
Layout layOutCarry(const Request& request);

/// Starts a layout whose fastest axis is the first of `inner`, or else of `outer`. Chunks run along
/// it, with up to `mostLanes` lanes.
Layout walk(const Request& request, Schedule schedule, const Axes& inner, const Axes& outer,
            bool isRowFastest, int mostLanes = 4);

/// Whether memory is contiguous along the row rather than across it.
bool isRowFastest(const Request& request);

/// Deals the points so that no word of a Philox call is wasted, if the program allows it.
bool useDenseRandom(const Request& request, Layout& layout);

/// Enough chunks at a time for a thread to have `bytes` of loads in flight, within what its
/// registers and the time to compile allow.
int unrollFor(const Request& request, const Tiling& tiling, int bytes);

/// How many chunks each of `threads` takes, up to `most`, so that few tiles cover the row. Large
/// work gets a closer fit than a power of two, at the price of more kernels over all sizes.
int unrollToCover(const Request& request, int64_t chunks, int64_t threads, int most);

/// How many of a strip's chunks should overlap the next, for stores that run along `axis`.
int overlapFor(const Request& request, const Tiling& tiling, int32_t axis);

/// Cuts each row into about `splits` segments of whole tiles, and counts the groups.
void splitRows(Layout& layout, int64_t splits);

int64_t outerGroupsOf(const Layout& layout);
int64_t tilesPerRow(const Layout& layout);

/// Whether each chunk along `axis` is an aligned pack, but for its rotation.
bool liesInPacks(const afp_program& program, const Tiling& tiling, const afp_access& access,
                 int32_t axis);

/// `wanted`, or the largest power of two that the device allows.
int groupSizeFor(const Traits& traits, int wanted);

/// About how many threads keep the device busy.
int64_t threadsToFill(const Traits& traits);

/// Whether the work is enough for its speed to matter more than the time to compile.
bool isLarge(const Request& request);

/// What a kernel may declare: CUDA allows no more without opting in.
size_t staticLocalBytes(const Traits& traits);

/// The smallest power of two that is at least `count`, up to `limit`.
int powerOfTwoFor(int64_t count, int limit);

}  // namespace anyfire::gpu
