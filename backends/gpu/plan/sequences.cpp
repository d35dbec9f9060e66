// Layouts for programs that walk their rows in order: scans, compactions and carried state.
#include <algorithm>
#include <bit>

#include "gpu/dialect.hpp"
#include "gpu/plan/schedules.hpp"

namespace anyfire::gpu {
namespace {

// A running value with its restart flag.
constexpr size_t largestState = 16;

// A group passes the total of each chunk through local memory, and a compaction its values too.
int unrollThatFits(const Request& request, const Tiling& tiling) {
    const afp_sink& sink = request.program.sinks[0];
    const size_t valueBytes = afp_size_of(request.program.values[sink.value].type);
    const size_t chunkBytes = sink.kind == AFP_COMPACT
                                  ? sizeof(int32_t) + valueBytes * tiling.lanes
                                  : valueBytes * (sink.flag != AFP_NONE ? 2 : 1);
    const size_t available = staticLocalBytes(request.traits) * 7 / 8;
    const size_t fitting = available / (chunkBytes * tiling.groupSize);
    return static_cast<int>(std::bit_floor(std::max<size_t>(fitting, 1)));
}

void dealAlongRows(const Request& request, Layout& layout) {
    Tiling& tiling = layout.tiling;
    const int64_t chunks = layout.numbers[InnerChunks];
    const bool fillsDevice =
        chunks * layout.numbers[OuterChunks] > 4 * threadsToFill(request.traits);
    const bool isLong = fillsDevice && chunks > 1024;
    const int most = std::min({unrollFor(request, tiling, isLong ? 128 : 64),
                               unrollThatFits(request, tiling), isLong ? 32 : 4});
    // Neighbouring threads should write a line together, even of a short row.
    const int64_t writers = tiling.lanes > 1 ? std::min<int64_t>(chunks, 4) : 1;
    tiling.rowThreads =
        tiling.outer.count == 0
            ? tiling.groupSize
            : powerOfTwoFor(std::max(ceilDivide(chunks, most), writers), tiling.groupSize);
    tiling.unroll =
        tiling.outer.count == 0 ? most : unrollToCover(request, chunks, tiling.rowThreads, most);
    tiling.isStriped = tiling.rowThreads > 1 && tiling.unroll > 1 ? 1 : 0;
}

void dealAcrossRows(const Request& request, Layout& layout) {
    Tiling& tiling = layout.tiling;
    const int64_t rows = layout.numbers[OuterChunks];
    const int64_t chunks = layout.numbers[InnerChunks];
    const int lineThreads = 128 / (tiling.lanes * std::max(request.census.widestBytes, 4));
    const bool takesWholeRows =
        rows >= threadsToFill(request.traits) / 4 || (chunks <= 16 && rows > warpSize);
    // A few rows go to one group, so that no two groups write parts of one memory sector.
    const int mostThreads = rows <= tiling.groupSize ? tiling.groupSize : lineThreads;
    const int keptThreads = takesWholeRows
                                ? tiling.groupSize
                                : powerOfTwoFor(rows, chunks > 4096 ? mostThreads : lineThreads);
    tiling.rowThreads = tiling.groupSize / std::min(keptThreads, tiling.groupSize);
    tiling.unroll =
        powerOfTwoFor(ceilDivide(chunks, tiling.rowThreads), unrollFor(request, tiling, 128));
    if (tiling.lanes == 1 && keptThreads * request.census.widestBytes <= 32 &&
        tiling.rowThreads > 1 && tiling.unroll > 1) {
        tiling.isStriped = 1;
        tiling.unroll = std::min({tiling.unroll, unrollThatFits(request, tiling), 16});
    }
    tiling.overlap = overlapFor(request, tiling, tiling.laneAxis);
}

}  // namespace

Layout layOutScan(const Request& request) {
    const Census& census = request.census;
    const Traits& traits = request.traits;
    const bool rowFastest = isRowFastest(request);
    // Rows that are few and side by side are striped, which is done for one row of a thread.
    const int mostLanes = !rowFastest && pointsOf(request.program, census.kept) <= 8 ? 1 : 4;
    Layout layout = walk(request, Schedule::Scan, census.row,
                         inMemoryOrder(census.kept, census.leader), rowFastest, mostLanes);
    Tiling& tiling = layout.tiling;
    if (tiling.isRowFastest != 0) {
        dealAlongRows(request, layout);
    } else {
        dealAcrossRows(request, layout);
    }

    constexpr int64_t fewestTiles = 4;
    const int64_t tiles = tilesPerRow(layout);
    const int64_t outerGroups = outerGroupsOf(layout);
    const int64_t fillingGroups = threadsToFill(traits) / tiling.groupSize;
    const bool hasWarpPerRow =
        tiling.outerLanes() == 1 && tiling.keptThreads() * warpSize <= tiling.groupSize;
    const bool canLookBack = traits.dialect == Dialect::Cuda && hasWarpPerRow;
    if (tiles > fewestTiles && canLookBack && outerGroups < 2 * fillingGroups) {
        tiling.joining = Joining::LookBack;
        tiling.isResident = 1;
        splitRows(layout, tiles);
        layout.scratchBytes = layout.groups * tiling.keptThreads() * 2 * largestState;
    } else if (tiles > fewestTiles && outerGroups < traits.computeUnits) {
        // This reads everything twice, so it is for when whole rows would leave the device idle.
        tiling.joining = Joining::SecondLaunch;
        splitRows(layout, ceilDivide(fillingGroups, outerGroups));
        layout.scratchBytes =
            layout.groups * tiling.keptThreads() * tiling.outerLanes() * largestState;
    } else {
        splitRows(layout, 1);
    }
    return layout;
}

Layout layOutCarry(const Request& request) {
    const Census& census = request.census;
    const bool rowFastest = isRowFastest(request);
    Layout layout = walk(request, Schedule::Carry, census.row,
                         inMemoryOrder(census.kept, census.leader), rowFastest, rowFastest ? 4 : 1);
    Tiling& tiling = layout.tiling;
    // Each row is one thread's, so small groups spread the few threads evenly.
    tiling.groupSize = groupSizeFor(request.traits, 64);
    tiling.rowThreads = 1;
    tiling.unroll = powerOfTwoFor(layout.numbers[InnerChunks], unrollFor(request, tiling, 128));
    splitRows(layout, 1);
    return layout;
}

}  // namespace anyfire::gpu
