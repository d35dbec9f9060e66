#include "gpu/plan/schedules.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "gpu/dialect.hpp"

namespace anyfire::gpu {
namespace {

// A tile is unrolled in full, so its instructions bound the time to compile.
constexpr int tileWeight = 640;
constexpr int tileLoadWords = 64;
constexpr int tilePoints = 16;

std::span<const afp_sink> sinksOf(const afp_program& program) {
    return std::span(program.sinks, program.sink_count);
}

/// Lets rows end in partial chunks, where that pays. Several rows then start in partial chunks too.
bool makeRagged(const Request& request, Tiling& tiling) {
    constexpr int64_t shortestRow = 32;
    constexpr int64_t fewestPoints = 32768;
    const Census& census = request.census;
    if (tiling.isRowFastest == 0 || tiling.inner.count != 1 || tiling.schedule == Schedule::Carry ||
        request.program.extent[tiling.laneAxis] < shortestRow || census.points < fewestPoints) {
        return false;
    }
    if (tiling.outer.count > 0) {
        // Equal rows must have equal sums, wherever they lie. Wide elements reduce as fast singly.
        const bool gains = tiling.schedule == Schedule::Scan ||
                           (census.streamedBytes < 4 && !census.roundsByOrder);
        if (!gains || census.leader == nullptr) {
            return false;
        }
        tiling.aligningAccess = static_cast<int32_t>(census.leader - request.program.accesses);
    }
    tiling.isRagged = 1;
    return true;
}

// Lanes that are written one by one would each fill only a part of their memory sectors.
bool writesInPacks(const afp_program& program, const Tiling& tiling) {
    const auto sinks = sinksOf(program);
    return std::all_of(sinks.begin(), sinks.end(), [&](const afp_sink& sink) {
        const afp_access& access = program.accesses[sink.access];
        return sink.kind == AFP_SCATTER_COMBINE || sink.kind == AFP_COMPACT ||
               std::abs(access.stride[tiling.laneAxis]) != 1 ||
               liesInPacks(program, tiling, access, tiling.laneAxis);
    });
}

void addLanes(const Request& request, Tiling& tiling, int mostLanes) {
    const Census& census = request.census;
    Tiling packed = tiling;
    packed.lanes = std::min(mostLanes, 16 / census.widestBytes);
    if (census.movesComplex || request.alignment == Alignment::None ||
        census.weight * packed.lanes > 2 * tileWeight) {
        return;
    }
    const bool isWhole = request.program.extent[tiling.laneAxis] % packed.lanes == 0;
    if ((isWhole || makeRagged(request, packed)) && writesInPacks(request.program, packed)) {
        tiling = packed;
    }
}

bool countsTheWalk(const afp_program& program, const afp_access& access, const Axes& axes) {
    int64_t stride = 1;
    for (const int32_t axis : axes) {
        if (access.stride[axis] != stride || access.rotation[axis] != 0) {
            return false;
        }
        stride *= program.extent[axis];
    }
    return true;
}

}  // namespace

Layout chooseLayout(const Request& request) {
    const afp_program& program = request.program;
    switch (program.sinks[0].kind) {
        case AFP_SCAN_INCLUSIVE:
        case AFP_SCAN_EXCLUSIVE:
        case AFP_COMPACT: return layOutScan(request);
        case AFP_SCATTER:
        case AFP_SCATTER_COMBINE: return layOutScatter(request);
        case AFP_STORE: break;
    }
    if ((program.features & AFP_FEATURE_CARRY) != 0) {
        return layOutCarry(request);
    }
    const Axes& row = request.census.row;
    const auto sinks = sinksOf(program);
    const bool storesOncePerRow =
        row.count > 0 && std::any_of(sinks.begin(), sinks.end(), [&](const afp_sink& sink) {
            return !movesAlong(program.accesses[sink.access], row);
        });
    return request.census.reductions > 0 || storesOncePerRow ? layOutReductions(request)
                                                             : layOutStores(request);
}

Layout walk(const Request& request, Schedule schedule, const Axes& inner, const Axes& outer,
            bool isRowFastest, int mostLanes) {
    Layout layout;
    Tiling& tiling = layout.tiling;
    tiling.schedule = schedule;
    tiling.inner = inner;
    tiling.outer = outer;
    tiling.isRowFastest = isRowFastest ? 1 : 0;
    tiling.laneAxis = (isRowFastest ? inner : outer).items[0];
    addLanes(request, tiling, mostLanes);
    tiling.groupSize = groupSizeFor(request.traits, 256);
    tiling.rowThreads = tiling.groupSize;
    const int longestLead = tiling.aligningAccess != AFP_NONE ? tiling.lanes - 1 : 0;
    layout.numbers[InnerChunks] =
        ceilDivide(pointsOf(request.program, inner) + longestLead, tiling.innerLanes());
    layout.numbers[OuterChunks] = pointsOf(request.program, outer) / tiling.outerLanes();
    return layout;
}

bool isRowFastest(const Request& request) {
    const Census& census = request.census;
    if (census.kept.count == 0 || census.row.count == 0) {
        return census.kept.count == 0;
    }
    const int32_t fastest =
        census.leader != nullptr ? fastestAxis(request.program, *census.leader) : 0;
    return census.row.has(fastest);
}

bool useDenseRandom(const Request& request, Layout& layout) {
    const afp_program& program = request.program;
    const Census& census = request.census;
    Tiling& tiling = layout.tiling;
    const int64_t period = int64_t{randomStride} * census.randomsPerCall;
    // Points past the end draw numbers of their own, which must not become indices.
    if (period == 0 || census.points < period || census.hasIndexedLoad || tiling.outer.count > 0 ||
        tiling.groupSize != randomStride) {
        return false;
    }
    for (const afp_value& value : std::span(program.values, program.value_count)) {
        if (value.kind == AFP_RANDOM) {
            const afp_access& access = program.accesses[value.slot];
            layout.denseRandom[value.slot] =
                access.origin % period == 0 && countsTheWalk(program, access, tiling.inner);
        }
    }
    if (layout.denseRandom.none()) {
        return false;
    }
    tiling.lanes = 1;
    tiling.isRagged = 0;
    tiling.rowThreads = randomStride;
    // Two calls at a time share the loop's overhead and the key's rounds.
    const bool takesTwoCalls = tiling.schedule == Schedule::Reduce && isLarge(request) &&
                               census.weight * 2 * census.randomsPerCall <= tileWeight;
    tiling.unroll = census.randomsPerCall * (takesTwoCalls ? 2 : 1);
    layout.numbers[InnerChunks] = census.points;
    return true;
}

int unrollFor(const Request& request, const Tiling& tiling, int bytes) {
    const Census& census = request.census;
    const int loadWords = std::max(census.loads * std::max(census.widestBytes / 4, 1), 1);
    const int mostPoints = std::min({std::max(tilePoints, bytes / 4),
                                     (tiling.isResident != 0 ? 2 : 1) * tileWeight / census.weight,
                                     tileLoadWords / loadWords});
    const auto mostChunks =
        static_cast<unsigned>(std::max(mostPoints / (tiling.lanes * tiling.block), 1));
    return powerOfTwoFor(ceilDivide(bytes, int64_t{census.streamedBytes} * tiling.lanes),
                         static_cast<int>(std::bit_floor(mostChunks)));
}

int unrollToCover(const Request& request, int64_t chunks, int64_t threads, int most) {
    const int64_t steps = ceilDivide(chunks, threads);
    if (!isLarge(request) && (steps > 8 || threads > warpSize)) {
        return powerOfTwoFor(steps, most);
    }
    const int64_t tiles = ceilDivide(steps, most);
    if (tiles > 4) {
        return most;
    }
    const int64_t even = ceilDivide(steps, tiles);
    const int grain = std::max(powerOfTwoFor(even, most) / 8, 1);
    return static_cast<int>(ceilDivide(even, grain)) * grain;
}

int overlapFor(const Request& request, const Tiling& tiling, int32_t axis) {
    const afp_program& program = request.program;
    int overlap = 0;
    for (const afp_sink& sink : sinksOf(program)) {
        const afp_access& access = program.accesses[sink.access];
        const auto bytes = static_cast<int>(afp_size_of(program.buffer_types[access.buffer]));
        for (int other = 0; other < program.axis_count && access.stride[axis] == 1; ++other) {
            if (other != axis && access.stride[other] * bytes % sectorBytes != 0) {
                overlap = std::max(overlap, sectorBytes / (bytes * tiling.lanes));
            }
        }
    }
    const int strip = tiling.stripChunks();
    const bool hasManyStrips = program.extent[axis] > int64_t{2} * strip * tiling.lanes;
    return hasManyStrips && strip >= 4 * overlap ? overlap : 0;
}

int64_t outerGroupsOf(const Layout& layout) {
    const Tiling& tiling = layout.tiling;
    return ceilDivide(layout.numbers[OuterChunks] + tiling.overlap,
                      int64_t{tiling.keptThreads() - tiling.overlap} * tiling.block);
}

int64_t tilesPerRow(const Layout& layout) {
    return ceilDivide(layout.numbers[InnerChunks], layout.tiling.tileChunks());
}

void splitRows(Layout& layout, int64_t splits) {
    const int64_t tiles = tilesPerRow(layout);
    const int64_t tilesPerSegment = ceilDivide(tiles, std::max<int64_t>(splits, 1));
    layout.numbers[SegmentChunks] = tilesPerSegment * layout.tiling.tileChunks();
    layout.numbers[Splits] = ceilDivide(tiles, tilesPerSegment);
    layout.numbers[OuterGroups] = outerGroupsOf(layout);
    layout.groups = layout.numbers[OuterGroups] * layout.numbers[Splits];
}

bool liesInPacks(const afp_program& program, const Tiling& tiling, const afp_access& access,
                 int32_t axis) {
    const int lanes = tiling.lanes;
    if (access.buffer == AFP_NONE || access.span != 0 || access.stride[axis] != 1 ||
        access.origin % lanes != 0 || (tiling.isRagged != 0 && access.rotation[axis] != 0)) {
        return false;
    }
    const afp_access aligning =
        tiling.aligningAccess != AFP_NONE ? program.accesses[tiling.aligningAccess] : afp_access{};
    for (int other = 0; other < program.axis_count; ++other) {
        const bool turnsAlike =
            access.stride[other] % lanes == 0 || access.rotation[other] == aligning.rotation[other];
        if (other != axis &&
            ((access.stride[other] - aligning.stride[other]) % lanes != 0 || !turnsAlike)) {
            return false;
        }
    }
    return true;
}

int groupSizeFor(const Traits& traits, int wanted) {
    // OpenCL drivers often hold a kernel to 256 threads, whatever the device allows.
    const uint32_t limit =
        std::min(traits.maxGroupSize, traits.dialect == Dialect::Cuda ? 1024U : 256U);
    return std::min(wanted, static_cast<int>(std::bit_floor(limit)));
}

int64_t threadsToFill(const Traits& traits) { return int64_t{traits.computeUnits} * 2048; }

bool isLarge(const Request& request) {
    return request.census.points > 4 * threadsToFill(request.traits);
}

size_t staticLocalBytes(const Traits& traits) {
    return std::min(traits.localMemoryBytes, size_t{48} * 1024);
}

int powerOfTwoFor(int64_t count, int limit) {
    const auto bounded = static_cast<unsigned>(std::clamp<int64_t>(count, 1, limit));
    return static_cast<int>(std::bit_ceil(bounded));
}

}  // namespace anyfire::gpu
