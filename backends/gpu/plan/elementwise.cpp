// Layouts for programs whose points are independent: stores and scatters.
#include <algorithm>
#include <bit>
#include <optional>

#include "gpu/plan/schedules.hpp"

namespace anyfire::gpu {
namespace {

Axes everyAxis(const afp_program& program) {
    Axes axes;
    for (int32_t axis = 0; axis < program.axis_count; ++axis) {
        axes.add(axis);
    }
    return axes;
}

Layout layOutMap(const Request& request, const afp_access* order, int mostLanes) {
    const Axes axes = inMemoryOrder(everyAxis(request.program), order);
    Layout layout = walk(request, Schedule::Map, axes, {}, true, mostLanes);
    Tiling& tiling = layout.tiling;
    if (!useDenseRandom(request, layout) &&
        layout.numbers[InnerChunks] > 2 * threadsToFill(request.traits)) {
        tiling.unroll = unrollFor(request, tiling, tiling.lanes > 1 ? 16 : 32);
    }
    tiling.isResident = 1;
    splitRows(layout, tilesPerRow(layout));
    return layout;
}

/// The loads that run along another axis than the stores do.
struct CrossLoads {
    int32_t axis = AFP_NONE;
    int bytes = 0;
    std::bitset<AFP_MAX_ACCESSES> accesses;
};

CrossLoads findCrossLoads(const afp_program& program, int32_t storeAxis) {
    constexpr int mostBytes = 32;
    CrossLoads found;
    for (const afp_value& value : std::span(program.values, program.value_count)) {
        if (value.kind != AFP_LOAD || value.operands[0] != AFP_NONE) {
            continue;
        }
        const afp_access& access = program.accesses[value.slot];
        const int32_t axis = fastestAxis(program, access);
        const auto bytes = static_cast<int>(afp_size_of(value.type));
        if (access.stride[storeAxis] != 0 && axis != storeAxis &&
            (found.axis == AFP_NONE || found.axis == axis) && found.bytes + bytes <= mostBytes) {
            found.axis = axis;
            found.bytes += bytes;
            found.accesses[value.slot] = true;
        }
    }
    return found;
}

// As square as the extents allow, with at most `points` points.
std::array<int32_t, 2> tileSides(int64_t first, int64_t second, int points) {
    std::array<int32_t, 2> sides = {powerOfTwoFor(first, points), powerOfTwoFor(second, points)};
    while (sides[0] * sides[1] > points) {
        (sides[0] > sides[1] ? sides[0] : sides[1]) /= 2;
    }
    return sides;
}

std::optional<Layout> layOutTranspose(const Request& request, const afp_access& store) {
    constexpr int64_t fewestPoints = 4096;
    const afp_program& program = request.program;
    const int32_t storeAxis = fastestAxis(program, store);
    if (storeAxis == AFP_NONE || request.census.points < fewestPoints) {
        return std::nullopt;
    }
    const CrossLoads loads = findCrossLoads(program, storeAxis);
    if (loads.axis == AFP_NONE) {
        return std::nullopt;
    }
    Axes inner;
    Axes outer;
    inner.add(storeAxis);
    inner.add(loads.axis);
    for (const int32_t axis : everyAxis(program)) {
        if (!inner.has(axis)) {
            outer.add(axis);
        }
    }
    // With lanes, a point past the edge mixes two points' loads, which must not make an index.
    const int mostLanes =
        program.extent[loads.axis] % 4 == 0 && !request.census.hasIndexedLoad ? 4 : 1;
    Layout layout = walk(request, Schedule::Transpose, inner, outer, true, mostLanes);
    Tiling& tiling = layout.tiling;

    // Padding can double a narrow tile.
    const size_t fitting = staticLocalBytes(request.traits) / 2 / loads.bytes;
    const int perThread = unrollFor(request, tiling, 64) * tiling.lanes;
    const int points =
        std::min(static_cast<int>(std::bit_floor(fitting)), tiling.groupSize * perThread);
    tiling.sides = tileSides(program.extent[storeAxis], program.extent[loads.axis], points);
    tiling.unroll = tiling.sides[0] * tiling.sides[1] / (tiling.groupSize * tiling.lanes);
    if (tiling.unroll == 0 || std::min(tiling.sides[0], tiling.sides[1]) < tiling.lanes) {
        return std::nullopt;
    }
    layout.transposed = loads.accesses;
    tiling.overlap = overlapFor(request, tiling, storeAxis);
    const int overlap = tiling.overlap * tiling.lanes;
    layout.numbers[Splits] =
        ceilDivide(program.extent[storeAxis] + overlap, tiling.sides[0] - overlap);
    layout.numbers[OuterGroups] = ceilDivide(program.extent[loads.axis], tiling.sides[1]);
    layout.groups =
        layout.numbers[Splits] * layout.numbers[OuterGroups] * layout.numbers[OuterChunks];
    return layout;
}

// Each group combines into bins of its own in local memory, and adds them to the target at its end.
std::optional<Layout> layOutBins(const Request& request) {
    constexpr int fewBins = 2048;
    constexpr int mostCopies = 32;
    constexpr int pointsPerBin = 4;
    const afp_program& program = request.program;
    const afp_sink& sink = program.sinks[0];
    const afp_access& target = program.accesses[sink.access];
    Axes inner;
    Axes outer;
    for (const int32_t axis : inMemoryOrder(everyAxis(program), request.census.leader)) {
        (target.stride[axis] == 0 ? inner : outer).add(axis);
    }
    const size_t binBytes = afp_size_of(program.values[sink.value].type);
    const auto manyBins = static_cast<int>((staticLocalBytes(request.traits) - 1024) / binBytes);
    const int64_t rowPoints = pointsOf(program, inner);
    const int64_t fewestPoints = std::max<int64_t>(target.span * pointsPerBin, 256);
    const auto mostBins = static_cast<int>((request.traits.localMemoryBytes - 1024) / binBytes);
    const bool canOptIn = request.traits.dialect == Dialect::Cuda;
    if (target.span < 1 || target.span > (canOptIn ? mostBins : manyBins) ||
        rowPoints < fewestPoints) {
        return std::nullopt;
    }

    Layout layout = walk(request, Schedule::Bins, inner, outer, true);
    Tiling& tiling = layout.tiling;
    tiling.unroll = unrollFor(request, tiling, 64);
    // Every group ends by adding all its bins to the target, so groups are large and few.
    tiling.groupSize = groupSizeFor(request.traits, target.span > manyBins ? 1024 : 512);
    tiling.rowThreads = tiling.groupSize;
    int64_t groups = threadsToFill(request.traits) / tiling.groupSize;
    layout.numbers[BinSpan] = target.span;
    if (target.span > manyBins) {
        layout.numbers[BinCopies] = 1;
        layout.sharedBytes = target.span * binBytes;
        groups = request.traits.computeUnits;
    } else {
        tiling.binCapacity = target.span <= fewBins ? std::min(fewBins, manyBins) : manyBins;
        layout.numbers[BinCopies] = std::min<int64_t>(
            mostCopies, std::bit_floor(static_cast<unsigned>(tiling.binCapacity / target.span)));
    }
    const int64_t wanted = ceilDivide(groups, outerGroupsOf(layout));
    splitRows(layout, std::min(wanted, rowPoints / fewestPoints));
    return layout;
}

}  // namespace

Layout layOutStores(const Request& request) {
    const afp_access& store = request.program.accesses[request.program.sinks[0].access];
    if (const auto layout = layOutTranspose(request, store)) {
        return *layout;
    }
    return layOutMap(request, &store, 4);
}

Layout layOutScatter(const Request& request) {
    if (request.program.sinks[0].kind == AFP_SCATTER_COMBINE) {
        if (const auto layout = layOutBins(request)) {
            return *layout;
        }
    }
    // Neighbouring threads then write neighbouring elements, where the indices allow it.
    return layOutMap(request, request.census.leader, 1);
}

}  // namespace anyfire::gpu
