#include "cpu/program/schedule.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace anyfire::cpu {
namespace {

// A tile this long pays for its instructions, so it takes in no further axis.
constexpr int64_t efficientLanes = 256;
// A shorter row would spend its time on starting and ending.
constexpr int64_t longRow = 48;
constexpr int64_t usefulLanes = 16;
// Transposed loads are read in panels, which need narrow tiles.
constexpr int64_t panelTileBytes = 1024;

uint32_t bit(int axis) { return 1U << axis; }

bool hasKind(const afp_program& program, afp_value_kind kind) {
    return std::any_of(program.values, program.values + program.value_count,
                       [kind](const afp_value& value) { return value.kind == kind; });
}

uint32_t findRowAxes(const afp_program& program) {
    if (program.sinks[0].kind == AFP_COMPACT) {
        return bit(program.axis_count) - 1;
    }
    const bool followsRow =
        scans(program) || hasKind(program, AFP_REDUCE) || hasKind(program, AFP_CARRY);
    return followsRow ? bit(program.row_end) - bit(program.row_begin) : 0;
}

/// The axis along which most of the memory traffic is dense.
int densestAxis(const afp_program& program) {
    std::array<double, AFP_MAX_AXES> traffic{};
    const auto add = [&](const afp_access& access, double weight) {
        const auto points = static_cast<double>(pointsAlong(program, axesOf(program, access)));
        for (int axis = 0; axis < program.axis_count; ++axis) {
            traffic[axis] += std::abs(access.stride[axis]) == 1 ? weight * points : 0;
        }
    };
    for (int index = 0; index < program.value_count; ++index) {
        if (program.values[index].kind == AFP_LOAD) {
            add(program.accesses[program.values[index].slot], 1);
        }
    }
    // Loads can be transposed in blocks, and stores cannot.
    constexpr double storeWeight = 8;
    for (int index = 0; index < program.sink_count; ++index) {
        add(program.accesses[program.sinks[index].access], storeWeight);
    }
    return static_cast<int>(std::max_element(traffic.begin(), traffic.end()) - traffic.begin());
}

Tiling chooseTiling(const afp_program& program, uint32_t rowAxes, int densest, int64_t mostLanes) {
    if (program.sinks[0].kind == AFP_COMPACT) {
        return Tiling::AlongRow;
    }
    if (rowAxes == 0 || hasKind(program, AFP_CARRY)) {
        return Tiling::AcrossRows;
    }
    const int64_t row = pointsAlong(program, rowAxes);
    const int64_t kept = pointsAlong(program, ~rowAxes);
    const bool denseAlongRow = (rowAxes & bit(densest)) != 0;
    const bool restarts = scans(program) && program.sinks[0].flag != AFP_NONE;

    // Where rows, or the steps along them, are short in memory, a tile takes many.
    if (kept > 1 && !restarts && !scansInSequence(program)) {
        const int64_t shortestRow = scans(program) ? 2 : 8;
        if (denseAlongRow && row >= shortestRow && 2 * row <= mostLanes) {
            return Tiling::WholeRows;
        }
        const int64_t slice = pointsAlong(program, bit(program.row_begin) - 1);
        const bool fillsTiles = slice * program.extent[program.row_begin] >= 2 * mostLanes;
        if (densest < program.row_begin && 2 * slice <= mostLanes &&
            (fillsTiles || kept < efficientLanes)) {
            return Tiling::Interleaved;
        }
    }
    if (row < longRow && kept > row) {
        return Tiling::AcrossRows;
    }
    return denseAlongRow || program.extent[densest] < usefulLanes ? Tiling::AlongRow
                                                                  : Tiling::AcrossRows;
}

struct Transposition {
    int axis = AFP_NONE;
    int64_t elementBytes = 1;
};

/// The axis, if there is one, along which a load is dense although it is strided along `laneAxis`.
Transposition findTransposition(const afp_program& program, int laneAxis) {
    for (int index = 0; index < program.value_count; ++index) {
        const afp_value& value = program.values[index];
        if (value.kind != AFP_LOAD || value.operands[0] != AFP_NONE) {
            continue;
        }
        const afp_access& access = program.accesses[value.slot];
        for (int axis = 0; axis < program.axis_count; ++axis) {
            if (access.stride[axis] == 1 && std::abs(access.stride[laneAxis]) > 1) {
                return {axis, static_cast<int64_t>(afp_size_of(value.type))};
            }
        }
    }
    return {};
}

/// Whether a costly value is computed along `laneAxis` and is the same along `otherAxis`.
bool repeatsCostlyWork(const afp_program& program, int laneAxis, int otherAxis) {
    return std::any_of(
        program.values, program.values + program.value_count, [&](const afp_value& value) {
            return isCostly(value) &&
                   (value.varies & (bit(laneAxis) | bit(otherAxis))) == bit(laneAxis);
        });
}

void moveToFront(std::vector<int>& axes, int axis) {
    if (const auto found = std::find(axes.begin(), axes.end(), axis); found != axes.end()) {
        std::rotate(axes.begin(), found, found + 1);
    }
}

void takeWhole(const afp_program& program, std::vector<int>& axes, Schedule& schedule) {
    schedule.sliceLanes *= static_cast<size_t>(program.extent[axes.front()]);
    schedule.wholeAxes.push_back(axes.front());
    schedule.tileAxes |= bit(axes.front());
    axes.erase(axes.begin());
}

void cutAlong(const afp_program& program, int axis, int64_t mostLanes, Schedule& schedule) {
    schedule.cutAxis = axis;
    schedule.cutExtent = program.extent[axis];
    schedule.tileAxes |= bit(axis);
    int64_t height = mostLanes / static_cast<int64_t>(schedule.sliceLanes);
    if (height >= 2 * usefulLanes) {
        height -= height % usefulLanes;  // so that tiles begin at whole vectors
    }
    schedule.height = static_cast<size_t>(std::min(height, schedule.cutExtent));
}

/// Takes the tile's whole axes off the front of `axes`, which leaves the cut axis first.
void cutTiles(const afp_program& program, std::vector<int>& axes, int64_t mostLanes,
              Schedule& schedule) {
    while (axes.size() > 1) {
        const auto wider = static_cast<int64_t>(schedule.sliceLanes) * program.extent[axes.front()];
        if (wider >= efficientLanes || 2 * wider > mostLanes) {
            break;
        }
        takeWhole(program, axes, schedule);
    }
    cutAlong(program, axes.front(), mostLanes, schedule);
}

/// Also orders the loops over `kept`.
void cutAcrossRows(const afp_program& program, std::vector<int>& kept, int64_t mostLanes,
                   Schedule& schedule) {
    const int64_t extent = program.extent[kept.front()];
    const Transposition across = findTransposition(program, kept.front());
    if (across.axis != AFP_NONE && extent >= usefulLanes) {
        const int64_t lanes = std::max(efficientLanes, panelTileBytes / across.elementBytes);
        cutAlong(program, kept.front(), std::min(lanes, mostLanes), schedule);
        moveToFront(kept, across.axis);
        return;
    }
    cutTiles(program, kept, mostLanes, schedule);
    if (schedule.rowAxes == 0 && kept.size() > 1 && repeatsCostlyWork(program, kept[0], kept[1])) {
        std::swap(kept[0], kept[1]);
    }
}

/// Appends loops over the axes, which come innermost first, and gives their steps in all.
int64_t addLoops(const afp_program& program, const std::vector<int>& axes, Schedule& schedule) {
    int64_t steps = 1;
    for (auto axis = axes.rbegin(); axis != axes.rend(); ++axis) {
        const int64_t step = *axis == schedule.cutAxis ? static_cast<int64_t>(schedule.height) : 1;
        const int64_t count = (program.extent[*axis] + step - 1) / step;
        if (count > 1) {
            schedule.loops.push_back({*axis, step, count});
            steps *= count;
        }
    }
    return steps;
}

}  // namespace

Shape Schedule::shapeOf(uint32_t axes) const {
    if ((axes & tileAxes) == 0) {
        return Uniform;
    }
    return (axes & bit(cutAxis)) != 0 ? Current : Full;
}

size_t Schedule::rowsIn(size_t lanes) const {
    switch (tiling) {
        case Tiling::AlongRow: return 1;
        case Tiling::Interleaved: return sliceLanes;
        case Tiling::WholeRows: return lanes / sliceLanes;
        default: return lanes;
    }
}

Schedule Schedule::oncePerRow() const {
    Schedule narrowed = *this;
    if (tiling == Tiling::Interleaved) {
        narrowed.height = 1;
    } else if (tiling == Tiling::WholeRows) {
        narrowed.wholeAxes.clear();
        narrowed.sliceLanes = 1;
        narrowed.tileAxes = bit(cutAxis);
    }
    narrowed.tiling = packsRows() ? Tiling::AcrossRows : tiling;
    return narrowed;
}

int Schedule::levelOf(uint32_t axes) const {
    int level = innermostLevel();
    while (level > 0 && (axes & bit(loops[level - 1].axis)) == 0) {
        --level;
    }
    return level;
}

bool Schedule::isTransposed(const afp_access& access) const {
    return cutAxis != AFP_NONE && wholeAxes.empty() && !loops.empty() &&
           std::abs(access.stride[cutAxis]) > 1 && access.rotation[cutAxis] == 0 &&
           access.stride[loops.back().axis] == 1;
}

Schedule makeSchedule(const afp_program& program, size_t mostLanes) {
    Schedule schedule;
    schedule.rowAxes = findRowAxes(program);
    const int densest = densestAxis(program);
    const auto lanes = static_cast<int64_t>(mostLanes);
    schedule.tiling = chooseTiling(program, schedule.rowAxes, densest, lanes);

    std::vector<int> row;
    std::vector<int> kept;
    for (int axis = 0; axis < program.axis_count; ++axis) {
        ((schedule.rowAxes & bit(axis)) != 0 ? row : kept).push_back(axis);
    }
    moveToFront(kept, densest);

    switch (schedule.tiling) {
        case Tiling::AlongRow: cutTiles(program, row, lanes, schedule); break;
        case Tiling::Interleaved:
            while (!kept.empty() && kept.front() < program.row_begin) {
                takeWhole(program, kept, schedule);
            }
            cutAlong(program, row.front(), lanes, schedule);
            break;
        case Tiling::WholeRows:
            while (!row.empty()) {
                takeWhole(program, row, schedule);
            }
            cutAlong(program, kept.front(), lanes, schedule);
            break;
        case Tiling::AcrossRows:
            if (!kept.empty()) {
                cutAcrossRows(program, kept, lanes, schedule);
            }
            break;
    }

    schedule.keptSteps = addLoops(program, kept, schedule);
    schedule.keptLoops = schedule.innermostLevel();
    schedule.rowSteps = addLoops(program, row, schedule);
    return schedule;
}

uint32_t axesOf(const afp_program& program, const afp_access& access) {
    uint32_t axes = 0;
    for (int axis = 0; axis < program.axis_count; ++axis) {
        axes |= access.stride[axis] != 0 && program.extent[axis] > 1 ? bit(axis) : 0;
    }
    return axes;
}

int64_t pointsAlong(const afp_program& program, uint32_t axes) {
    int64_t points = 1;
    for (int axis = 0; axis < program.axis_count; ++axis) {
        points *= (axes & bit(axis)) != 0 ? program.extent[axis] : 1;
    }
    return points;
}

bool scans(const afp_program& program) {
    const afp_sink_kind sink = program.sinks[0].kind;
    return sink == AFP_SCAN_INCLUSIVE || sink == AFP_SCAN_EXCLUSIVE;
}

bool scansInSequence(const afp_program& program) {
    const afp_sink& sink = program.sinks[0];
    const afp_type type = program.values[sink.value].type;
    return scans(program) && sink.combiner == AFP_PRODUCT && (type == AFP_F32 || type == AFP_F64);
}

bool isCostly(const afp_value& value) {
    enum Cost { CHEAP, COSTLY };
    static constexpr Cost costs[] = {
#define AFP_OP(name, arity, domain, result, cost, ...) cost,
#include <anyfire/ops.def>
#undef AFP_OP
    };
    return value.kind == AFP_RANDOM || (value.kind == AFP_APPLY && costs[value.code] == COSTLY);
}

}  // namespace anyfire::cpu
