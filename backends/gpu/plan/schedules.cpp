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

int lanesAlong(const Request& request, int32_t axis, int mostLanes) {
    const afp_program& program = request.program;
    const Census& census = request.census;
    const int lanes = std::min(mostLanes, 16 / census.widestBytes);
    if (census.movesComplex || program.extent[axis] % lanes != 0 ||
        request.alignment == Alignment::None || census.weight * lanes > 2 * tileWeight) {
        return 1;
    }
    // Lanes that are written one by one would each fill only a part of their memory sectors.
    for (const afp_sink& sink : sinksOf(program)) {
        const afp_access& access = program.accesses[sink.access];
        if (sink.kind != AFP_SCATTER_COMBINE && std::abs(access.stride[axis]) == 1 &&
            sink.kind != AFP_COMPACT && !liesInPacks(program, access, axis, lanes)) {
            return 1;
        }
    }
    return lanes;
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
    tiling.lanes = lanesAlong(request, tiling.laneAxis, mostLanes);
    tiling.groupSize = groupSizeFor(request.traits, 256);
    tiling.rowThreads = tiling.groupSize;
    layout.numbers[InnerChunks] = pointsOf(request.program, inner) / tiling.innerLanes();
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
    tiling.rowThreads = randomStride;
    tiling.unroll = std::max(census.randomsPerCall, tune("RANDOM_UNROLL", 1));
    layout.numbers[InnerChunks] = census.points;
    return true;
}

int unrollFor(const Request& request, const Tiling& tiling, int bytes) {
    const Census& census = request.census;
    const int loadWords = std::max(census.loads * std::max(census.widestBytes / 4, 1), 1);
    const int mostPoints =
        std::min({std::max(tilePoints, bytes / 4),
                  (tiling.isResident != 0 ? 2 : tune("WEIGHT", 1)) * tileWeight / census.weight,
                  tileLoadWords / loadWords});
    const auto mostChunks =
        static_cast<unsigned>(std::max(mostPoints / (tiling.lanes * tiling.block), 1));
    return powerOfTwoFor(ceilDivide(bytes, int64_t{census.streamedBytes} * tiling.lanes),
                         static_cast<int>(std::bit_floor(mostChunks)));
}

int64_t outerGroupsOf(const Layout& layout) {
    return ceilDivide(layout.numbers[OuterChunks],
                      int64_t{layout.tiling.keptThreads()} * layout.tiling.block);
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

bool liesInPacks(const afp_program& program, const afp_access& access, int32_t axis, int lanes) {
    if (access.buffer == AFP_NONE || access.span != 0 || access.stride[axis] != 1 ||
        access.origin % lanes != 0) {
        return false;
    }
    for (int other = 0; other < program.axis_count; ++other) {
        if (other != axis && access.stride[other] % lanes != 0) {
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

size_t staticLocalBytes(const Traits& traits) {
    return std::min(traits.localMemoryBytes, size_t{48} * 1024);
}

int powerOfTwoFor(int64_t count, int limit) {
    const auto bounded = static_cast<unsigned>(std::clamp<int64_t>(count, 1, limit));
    return static_cast<int>(std::bit_ceil(bounded));
}

int tune(const char* name, int value) {
    const char* setting = std::getenv((std::string("TUNE_") + name).c_str());
    return setting != nullptr ? std::atoi(setting) : value;
}

}  // namespace anyfire::gpu
