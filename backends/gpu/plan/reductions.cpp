// Layouts for programs that reduce their rows, in one pass or in stages.
#include <algorithm>
#include <bit>
#include <optional>

#include "gpu/dialect.hpp"
#include "gpu/plan/schedules.hpp"

namespace anyfire::gpu {
namespace {

// A thread adds up its tiles one after another, so their number bounds the rounding error.
constexpr int64_t longestRun = 256;

constexpr int mostAccumulators = 32;

bool isCuda(const Request& request) { return request.traits.dialect == Dialect::Cuda; }

/// How many loads stay the same along the row, and so are held in registers for each outer point.
int heldLoads(const Request& request) {
    const afp_program& program = request.program;
    const uint32_t row = request.census.row.mask();
    return static_cast<int>(
        std::count_if(program.values, program.values + program.value_count, [&](const auto& value) {
            return value.kind == AFP_LOAD && value.varies != 0 && (value.varies & row) == 0;
        }));
}

int mostOuterPoints(const Request& request) {
    constexpr int mostHeldWords = 64;
    const Census& census = request.census;
    const int heldWords = heldLoads(request) * std::max(census.widestBytes / 4, 1);
    const int most = std::min({4, mostHeldWords / std::max(heldWords, 1),
                               mostAccumulators / std::max(census.reductions, 1)});
    return static_cast<int>(std::bit_floor(static_cast<unsigned>(std::max(most, 1))));
}

Layout startLayout(const Request& request) {
    constexpr int64_t manyRows = 1024;
    const Census& census = request.census;
    const Axes row = census.hasPosition ? census.row : inMemoryOrder(census.row, census.leader);
    const Axes kept = inMemoryOrder(census.kept, census.leader);
    // Where every element is used many times, a thread takes several rows and loads once for all.
    const bool sharesLoads = census.leader == nullptr && census.loads > 0 && census.passes == 1 &&
                             pointsOf(request.program, kept) >= manyRows;
    const bool rowFastest = !sharesLoads && isRowFastest(request);
    const int outerPoints = mostOuterPoints(request);
    Layout layout =
        walk(request, Schedule::Reduce, row, kept, rowFastest, rowFastest ? 4 : outerPoints);
    if (sharesLoads) {
        layout.tiling.block = outerPoints / layout.tiling.lanes;
    }
    return layout;
}

// Each further thread costs a shuffle for all the row's points, and each fewer spreads a warp's
// loads over more cache lines.
int threadsForRow(const Tiling& tiling, int64_t chunks, bool hasManyRows) {
    if (!hasManyRows) {
        return chunks <= 4 ? 1 : chunks < 128 ? warpSize : tiling.groupSize;
    }
    const int perThread = tiling.lanes > 1 ? 4 : 8;
    return chunks < 512 ? powerOfTwoFor(ceilDivide(chunks, perThread), warpSize) : tiling.groupSize;
}

// A few long rows side by side are cut into strips of about one width, which leaves few threads
// idle.
void dealStrips(const Request& request, Tiling& tiling, int64_t rows) {
    constexpr int widest = 64;
    constexpr int grain = 8;
    int keptThreads = std::min(powerOfTwoFor(rows, warpSize), tiling.groupSize);
    if (isLarge(request) && rows > 16 && rows < 4 * widest && tiling.groupSize > widest) {
        const int64_t width = ceilDivide(rows, ceilDivide(rows, widest));
        keptThreads = static_cast<int>(ceilDivide(width, grain)) * grain;
    }
    tiling.rowThreads = tiling.groupSize / powerOfTwoFor(keptThreads, widest);
    tiling.groupSize = tiling.rowThreads * keptThreads;
}

// Threads with a short row each would have too few loads in flight.
void takeSeveralRows(const Request& request, Tiling& tiling) {
    constexpr int wantedBytes = 16;
    const int bytes = tiling.unroll * tiling.lanes * request.census.streamedBytes;
    if (isLarge(request) && request.census.leader != nullptr && tiling.rowThreads <= 4) {
        const int most = std::max(mostOuterPoints(request) / tiling.outerLanes(), 1);
        tiling.block = powerOfTwoFor(ceilDivide(wantedBytes, bytes), most);
    }
}

void dealThreads(const Request& request, Layout& layout) {
    Tiling& tiling = layout.tiling;
    const int64_t innerChunks = layout.numbers[InnerChunks];
    const int64_t outerChunks = ceilDivide(layout.numbers[OuterChunks], tiling.block);
    const int64_t fill = threadsToFill(request.traits);
    tiling.unroll = unrollFor(request, tiling, 64);
    if (tiling.isRowFastest != 0) {
        const bool hasManyRows = outerChunks * innerChunks >= 4 * fill;
        tiling.rowThreads =
            std::min(threadsForRow(tiling, innerChunks, hasManyRows), tiling.groupSize);
        if (!hasManyRows) {
            tiling.unroll = 1;
        }
    } else {
        const bool rowsSuffice =
            outerChunks >= fill / 2 && innerChunks <= longestRun * tiling.unroll;
        const bool takesWholeRows = rowsSuffice || (innerChunks < 16 && outerChunks > warpSize);
        if (takesWholeRows) {
            tiling.rowThreads = 1;
        } else {
            dealStrips(request, tiling, outerChunks);
        }
    }
    tiling.unroll = unrollToCover(request, innerChunks, tiling.rowThreads, tiling.unroll);
    if (innerChunks <= tiling.tileChunks()) {
        takeSeveralRows(request, tiling);
    }
}

Layout layOutOnePass(const Request& request) {
    Layout layout = startLayout(request);
    Tiling& tiling = layout.tiling;
    if (!useDenseRandom(request, layout)) {
        dealThreads(request, layout);
    }
    const int64_t outerGroups = outerGroupsOf(layout);
    const int64_t tiles = tilesPerRow(layout);
    const int64_t wantedGroups = 2 * threadsToFill(request.traits) / tiling.groupSize;
    // Joining costs about as much as this many tiles do, so that shorter rows are left whole.
    const int64_t fewestTiles = isCuda(request) ? 4 : 8;
    int64_t splits = 1;
    if (tiles > fewestTiles && tiling.rowThreads > 1 && outerGroups <= arrivalCounters &&
        request.census.reductions > 0) {
        // The last group walks the parts alone, which must stay a small share of the whole.
        const int64_t partsPerThread = std::clamp<int64_t>(request.census.points >> 19, 16, 256);
        const int64_t fillingSplits =
            std::min(wantedGroups / outerGroups, partsPerThread * tiling.rowThreads);
        splits = std::max(fillingSplits, ceilDivide(tiles, longestRun));
    }
    splitRows(layout, splits);
    if (layout.numbers[Splits] > 1) {
        tiling.joining = isCuda(request) ? Joining::LastGroup : Joining::SecondLaunch;
        const int rows = tiling.keptThreads() * tiling.block * tiling.outerLanes();
        layout.scratchBytes = layout.groups * rows * request.census.stateBytes;
    }
    return layout;
}

/// How many chunks a thread can hold through all the stages.
int heldChunks(const Request& request, const Tiling& tiling) {
    return unrollFor(request, tiling, 128);
}

int largestClusterOn(const Traits& traits) {
    // Clusters of 16 are beyond what every device of these architectures promises.
    const uint32_t likely = traits.architecture == 90 && traits.computeUnits >= 100 ? 16 : 8;
    return static_cast<int>(std::min(likely, traits.maxClusterSize));
}

/// Each group of a cluster has room for every other's results, beside its own exchange area.
bool clusterFitsLocalMemory(const Request& request, int clusterSize, int rows) {
    constexpr size_t largestExchange = 16384;
    const size_t inboxBytes = static_cast<size_t>(clusterSize) * rows * request.census.stateBytes;
    return inboxBytes + largestExchange <= staticLocalBytes(request.traits);
}

/// Spreads rows of `threads` threads, `keptThreads` to a group, over a cluster if one is too small.
bool holdRows(const Request& request, Layout& layout, int64_t threads, int keptThreads) {
    constexpr int mostClusterAccumulators = 12;
    Tiling& tiling = layout.tiling;
    const int largestGroup = groupSizeFor(request.traits, 1024);
    const int rowThreads = powerOfTwoFor(threads, 1 << 20);
    int groupSize = std::max(rowThreads * keptThreads, tiling.groupSize);
    if (groupSize > largestGroup) {
        const int largestCluster = largestClusterOn(request.traits);
        const int accumulators = request.census.reductions * tiling.outerLanes();
        const int total = groupSize;
        groupSize = std::max(total / largestCluster, 512);
        if (request.traits.architecture < 90 || groupSize > largestGroup ||
            accumulators > mostClusterAccumulators ||
            !clusterFitsLocalMemory(request, total / groupSize,
                                    keptThreads * tiling.outerLanes())) {
            return false;
        }
        tiling.joining = Joining::Cluster;
        tiling.clusterSize = total / groupSize;
    }
    tiling.groupSize = groupSize;
    tiling.rowThreads = rowThreads / tiling.clusterSize;
    tiling.unroll = unrollToCover(request, layout.numbers[InnerChunks], rowThreads, 1 << 20);
    if (tiling.joining == Joining::None) {
        takeSeveralRows(request, tiling);
    }
    if (tiling.isRowFastest == 0 && tiling.block == 1) {
        tiling.overlap = overlapFor(request, tiling, tiling.laneAxis);
    }
    layout.numbers[SegmentChunks] = tiling.tileChunks();
    layout.numbers[Splits] = tiling.clusterSize;
    layout.numbers[OuterGroups] = outerGroupsOf(layout);
    layout.groups = layout.numbers[OuterGroups] * tiling.clusterSize;
    return true;
}

/// Keeps each row in registers, so that memory is read once.
std::optional<Layout> layOutResident(const Request& request) {
    Layout layout = startLayout(request);
    Tiling& tiling = layout.tiling;
    tiling.isResident = 1;
    const int64_t chunks = layout.numbers[InnerChunks];
    const int held = std::min(heldChunks(request, tiling), 64);
    if (tiling.isRowFastest != 0) {
        const int comfortable = std::min(held, unrollFor(request, tiling, 64));
        const bool fitsOneGroup = chunks <= int64_t{comfortable} * tiling.groupSize;
        // Even a short row has enough threads to write most of a memory sector at once.
        const int64_t writers = tiling.lanes > 1 ? std::min<int64_t>(chunks, 4)
                                                 : std::min<int64_t>(ceilDivide(chunks, 4), 8);
        const int64_t threads =
            std::max(ceilDivide(chunks, fitsOneGroup ? comfortable : held), writers);
        return holdRows(request, layout, threads, 1) ? std::optional(layout) : std::nullopt;
    }
    // A strip of rows is as wide as fits, and no narrower than a memory sector.
    const int chunkBytes = tiling.lanes * request.census.widestBytes;
    for (int stripBytes = tiling.lanes > 1 ? 64 : 128; stripBytes >= sectorBytes; stripBytes /= 2) {
        const int keptThreads = powerOfTwoFor(
            std::min<int64_t>(stripBytes / chunkBytes, layout.numbers[OuterChunks]), warpSize);
        if (holdRows(request, layout, ceilDivide(chunks, held), keptThreads)) {
            return layout;
        }
    }
    return std::nullopt;
}

Layout layOutStages(const Request& request) {
    // Below this a second launch costs more than idle compute units do.
    constexpr int64_t fewPointsPerGroup = 32768;
    std::optional<Layout> layout = layOutResident(request);
    if (!layout) {
        layout = startLayout(request);
        dealThreads(request, *layout);
        splitRows(*layout, 1);
        const bool fillsDevice = layout->groups >= int64_t{4} * request.traits.computeUnits;
        const bool isSmall = request.census.points / layout->groups <= fewPointsPerGroup;
        layout->isSlowerThanItsStages =
            (!fillsDevice && !isSmall) || tilesPerRow(*layout) > longestRun;
    }
    return *layout;
}

}  // namespace

Layout layOutReductions(const Request& request) {
    return request.census.passes > 1 ? layOutStages(request) : layOutOnePass(request);
}

}  // namespace anyfire::gpu
