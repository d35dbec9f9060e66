#include "gpu/plan/census.hpp"

#include <algorithm>
#include <bitset>
#include <cstdlib>

#include "gpu/dialect.hpp"

namespace anyfire::gpu {
namespace {

enum Cost { CHEAP = 1, COSTLY = 12 };

constexpr Cost operationCosts[] = {
#define AFP_OP(name, arity, domain, result, cost, cpu, gpu) cost,
#include <anyfire/ops.def>
#undef AFP_OP
};

int weightOf(const afp_value& value) {
    switch (value.kind) {
        case AFP_SCALAR: return 0;
        case AFP_RANDOM: return COSTLY;
        case AFP_APPLY: {
            const int cost = operationCosts[value.code];
            return cost == COSTLY && afp_size_of(value.type) == 8 ? 3 * cost : cost;
        }
        default: return CHEAP;
    }
}

int64_t footprintOf(const afp_program& program, const afp_access& access) {
    int64_t elements = 1;
    for (int axis = 0; axis < program.axis_count; ++axis) {
        if (access.stride[axis] != 0) {
            elements *= program.extent[axis];
        }
    }
    return elements;
}

void countValues(Census& census, const afp_program& program) {
    int widestState = 0;
    for (const afp_value& value : std::span(program.values, program.value_count)) {
        // What is the same along a row is worked out once for all its points.
        const bool isPerPoint = census.row.count == 0 || (value.varies & census.row.mask()) != 0;
        census.weight += isPerPoint ? weightOf(value) : 0;
        if (value.kind == AFP_REDUCE) {
            ++census.reductions;
            census.roundsByOrder |=
                isFloat(value.type) && (value.code == AFP_SUM || value.code == AFP_PRODUCT);
            widestState = std::max(widestState, static_cast<int>(afp_size_of(value.type)));
        } else if (value.kind == AFP_POSITION) {
            census.hasPosition = true;
        } else if (value.kind == AFP_LOAD) {
            census.loads += value.varies != 0 ? 1 : 0;
            census.hasIndexedLoad |= value.operands[0] != AFP_NONE;
        } else if (value.kind == AFP_RANDOM) {
            const auto perCall = static_cast<int>(16 / afp_size_of(value.type));
            census.randomsPerCall = std::max(census.randomsPerCall, perCall);
        }
    }
    census.stateBytes = census.reductions * widestState * (census.hasPosition ? 2 : 1);
}

void countAccesses(Census& census, const afp_program& program) {
    // An element that this few points share still comes from memory rather than from a cache.
    constexpr int64_t streamedReuse = 4;
    std::bitset<AFP_MAX_BUFFERS> counted;
    int64_t mostBytes = 0;
    for (int slot = 0; slot < program.access_count; ++slot) {
        const afp_access& access = program.accesses[slot];
        const int64_t footprint = footprintOf(program, access);
        if (access.buffer == AFP_NONE || footprint == 1) {
            continue;
        }
        const afp_type type = program.buffer_types[access.buffer];
        const auto size = static_cast<int>(afp_size_of(type));
        census.widestBytes = std::max(census.widestBytes, size);
        census.movesComplex |= isComplex(type);
        if (footprint < census.points / streamedReuse) {
            continue;
        }
        // A write out of order costs more than a read, so it wins a tie.
        const bool written = isWritten(program, slot);
        const int64_t bytes = footprint * size + (written ? 1 : 0);
        if (bytes > mostBytes) {
            mostBytes = bytes;
            census.leader = &access;
        }
        if (!written && !counted[access.buffer]) {
            counted[access.buffer] = true;
            census.streamedBytes += size;
        }
    }
    census.streamedBytes = std::max(census.streamedBytes, census.streamedBytes == 0 ? 4 : 1);
}

int passesOf(const Census& census, const afp_program& program) {
    const std::vector<int> stages = stagesOf(std::span(program.values, program.value_count));
    int passes = *std::max_element(stages.begin(), stages.end());
    for (const afp_sink& sink : std::span(program.sinks, program.sink_count)) {
        if (movesAlong(program.accesses[sink.access], census.row)) {
            passes = std::max(passes, stages[sink.value] + 1);
        }
    }
    return passes;
}

}  // namespace

Census::Census(const afp_program& program) {
    for (int axis = 0; axis < program.axis_count; ++axis) {
        points *= program.extent[axis];
        (axis >= program.row_begin && axis < program.row_end ? row : kept).add(axis);
    }
    countValues(*this, program);
    countAccesses(*this, program);
    if (reductions > 0) {
        passes = passesOf(*this, program);
    }
}

int64_t pointsOf(const afp_program& program, const Axes& axes) {
    int64_t points = 1;
    for (const int32_t axis : axes) {
        points *= program.extent[axis];
    }
    return points;
}

int32_t fastestAxis(const afp_program& program, const afp_access& access) {
    int32_t fastest = AFP_NONE;
    for (int32_t axis = 0; axis < program.axis_count; ++axis) {
        const int64_t stride = std::abs(access.stride[axis]);
        if (stride != 0 && (fastest == AFP_NONE || stride < std::abs(access.stride[fastest]))) {
            fastest = axis;
        }
    }
    return fastest;
}

Axes inMemoryOrder(Axes axes, const afp_access* access) {
    if (access != nullptr) {
        const auto rank = [access](int32_t axis) {
            return access->stride[axis] == 0 ? INT64_MAX : std::abs(access->stride[axis]);
        };
        std::stable_sort(axes.items.begin(), axes.items.begin() + axes.count,
                         [&](int32_t left, int32_t right) { return rank(left) < rank(right); });
    }
    return axes;
}

bool movesAlong(const afp_access& access, const Axes& axes) {
    return std::any_of(axes.begin(), axes.end(),
                       [&](int32_t axis) { return access.stride[axis] != 0; });
}

bool isWritten(const afp_program& program, int access) {
    return std::any_of(program.sinks, program.sinks + program.sink_count,
                       [&](const afp_sink& sink) { return sink.access == access; });
}

}  // namespace anyfire::gpu
