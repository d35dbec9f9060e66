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

uint32_t bit(int axis) { return 1U << axis; }

bool hasKind(const afp_program& program, afp_value_kind kind) {
    return std::any_of(program.values, program.values + program.value_count,
                       [kind](const afp_value& value) { return value.kind == kind; });
}

uint32_t findRowAxes(const afp_program& program) {
    const afp_sink_kind sink = program.sinks[0].kind;
    if (sink == AFP_COMPACT) {
        return bit(program.axis_count) - 1;
    }
    const bool followsRow = sink == AFP_SCAN_INCLUSIVE || sink == AFP_SCAN_EXCLUSIVE ||
                            hasKind(program, AFP_REDUCE) || hasKind(program, AFP_CARRY);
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

bool prefersLanesAlongRow(const afp_program& program, uint32_t rowAxes, int densest) {
    if (rowAxes == 0 || hasKind(program, AFP_CARRY)) {
        return false;
    }
    const int64_t row = pointsAlong(program, rowAxes);
    const int64_t kept = pointsAlong(program, ~rowAxes);
    if (row < longRow && kept > row) {
        return false;
    }
    return (rowAxes & bit(densest)) != 0 || program.extent[densest] < usefulLanes;
}

/// The axis, if there is one, along which a load is dense although it is strided along `laneAxis`.
int transposedAxis(const afp_program& program, int laneAxis) {
    for (int index = 0; index < program.value_count; ++index) {
        const afp_value& value = program.values[index];
        if (value.kind != AFP_LOAD || value.operands[0] != AFP_NONE) {
            continue;
        }
        const afp_access& access = program.accesses[value.slot];
        for (int axis = 0; axis < program.axis_count; ++axis) {
            if (access.stride[axis] == 1 && std::abs(access.stride[laneAxis]) > 1) {
                return axis;
            }
        }
    }
    return AFP_NONE;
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

/// Takes the tile's whole axes off the front of `axes`, which leaves the cut axis first.
void cutTiles(const afp_program& program, std::vector<int>& axes, int64_t mostLanes,
              Schedule& schedule) {
    int64_t slice = 1;
    while (axes.size() > 1) {
        const int64_t wider = slice * program.extent[axes.front()];
        if (wider >= efficientLanes || 2 * wider > mostLanes) {
            break;
        }
        slice = wider;
        schedule.wholeAxes.push_back(axes.front());
        schedule.tileAxes |= bit(axes.front());
        axes.erase(axes.begin());
    }
    schedule.cutAxis = axes.front();
    schedule.cutExtent = program.extent[schedule.cutAxis];
    schedule.tileAxes |= bit(schedule.cutAxis);
    schedule.sliceLanes = static_cast<size_t>(slice);
    schedule.height = static_cast<size_t>(std::min(mostLanes / slice, schedule.cutExtent));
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
    schedule.lanesAlongRow = program.sinks[0].kind == AFP_COMPACT ||
                             prefersLanesAlongRow(program, schedule.rowAxes, densest);

    std::vector<int> row;
    std::vector<int> kept;
    for (int axis = 0; axis < program.axis_count; ++axis) {
        ((schedule.rowAxes & bit(axis)) != 0 ? row : kept).push_back(axis);
    }
    moveToFront(kept, densest);

    std::vector<int>& tiled = schedule.lanesAlongRow ? row : kept;
    if (!tiled.empty()) {
        const int laneAxis = tiled.front();
        const int across = transposedAxis(program, laneAxis);
        const bool transposes = across != AFP_NONE && !schedule.lanesAlongRow &&
                                program.extent[laneAxis] >= usefulLanes;
        // Transposed loads are read in panels, which need narrow tiles of a single axis.
        const int64_t lanes = transposes ? std::min(efficientLanes, program.extent[laneAxis])
                                         : static_cast<int64_t>(mostLanes);
        cutTiles(program, tiled, lanes, schedule);
        if (transposes) {
            moveToFront(kept, across);
        } else if (row.empty() && kept.size() > 1 && repeatsCostlyWork(program, kept[0], kept[1])) {
            std::swap(kept[0], kept[1]);
        }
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
