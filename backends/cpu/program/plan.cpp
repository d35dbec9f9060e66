#include "cpu/program/plan.hpp"

#include "cpu/program/lowering.hpp"
#include "cpu/workers.hpp"

namespace anyfire::cpu {
namespace {

// Sized for 32 KiB of L1 and 1 MiB of L2. They are fixed, since they decide the order of sums.
constexpr size_t largestTileBytes = 4096;
constexpr size_t fewestLanes = 256;
constexpr size_t mostBusyBytes = size_t{28} * 1024;
constexpr int64_t cachedRowBytes = int64_t{1024} * 1024;

// Outputs this large would be evicted before anything read them.
constexpr int64_t streamedBytes = int64_t{32} * 1024 * 1024;

int64_t divideRoundingUp(int64_t dividend, int64_t divisor) {
    return (dividend + divisor - 1) / divisor;
}

size_t widestElement(const afp_program& program) {
    size_t widest = 1;
    for (int index = 0; index < program.value_count; ++index) {
        widest = std::max(widest, afp_size_of(program.values[index].type));
    }
    return widest;
}

size_t mostLanes(const afp_program& program) {
    constexpr size_t mostEver = 2048;
    return std::min(mostEver, largestTileBytes / widestElement(program));
}

int64_t storedBytes(const afp_program& program) {
    int64_t bytes = 0;
    for (int index = 0; index < program.sink_count; ++index) {
        const afp_access& access = program.accesses[program.sinks[index].access];
        const auto size = static_cast<int64_t>(afp_size_of(program.buffer_types[access.buffer]));
        bytes += pointsAlong(program, axesOf(program, access)) * size;
    }
    return bytes;
}

/// Rough, but it only has to tell microseconds from tens of them.
double guessNanoseconds(const afp_program& program, const Plan& plan) {
    constexpr double perByte = 0.008;
    constexpr double perCostlyByte = 0.08;
    constexpr double perIndexedLane = 0.5;
    constexpr double perInstruction = 3;
    double total = 0;
    for (int index = 0; index < program.value_count; ++index) {
        const afp_value& value = program.values[index];
        double each = static_cast<double>(afp_size_of(value.type)) *
                      (isCostly(value) ? perCostlyByte : perByte);
        if (value.kind == AFP_LOAD) {
            const bool strided = plan.schedule.isTransposed(program.accesses[value.slot]);
            each = value.operands[0] != AFP_NONE || strided ? perIndexedLane : 2 * each;
        }
        total += each * static_cast<double>(pointsAlong(program, value.varies));
    }
    const double perPoint = program.sinks[0].kind == AFP_STORE ? 8 * perByte : perIndexedLane;
    const auto steps = static_cast<double>(plan.schedule.keptSteps * plan.schedule.rowSteps);
    return total + perPoint * static_cast<double>(plan.points) +
           perInstruction * steps * program.value_count;
}

void splitRows(const afp_program& program, Plan& plan) {
    const Schedule& schedule = plan.schedule;
    const auto stepsFor = [&](int64_t points) {
        return divideRoundingUp(points, static_cast<int64_t>(schedule.lanes()));
    };
    constexpr int64_t enoughRows = 64;
    const afp_sink_kind sink = program.sinks[0].kind;

    const bool alongRow = schedule.tiling == Tiling::AlongRow;
    // Parts hand on whether a scan restarted in them only for a single row.
    const bool splitsScan = scans(program) && !scansInSequence(program) &&
                            (alongRow || program.sinks[0].flag == AFP_NONE);

    plan.partSteps = schedule.rowSteps;
    if (sink == AFP_COMPACT || (splitsScan && schedule.keptSteps < enoughRows)) {
        // Small enough to wait in L2 for the parts before it.
        constexpr int64_t partBytes = int64_t{128} * 1024;
        plan.partSteps = stepsFor(partBytes / static_cast<int64_t>(widestElement(program)));
    } else if (!scans(program) && schedule.keptSteps < enoughRows &&
               (program.features & (AFP_FEATURE_STAGES | AFP_FEATURE_CARRY)) == 0) {
        // A part's result is a whole tile if the lanes are not along the row, so those are fewer.
        const int64_t tasks = alongRow ? 256 : 128;
        const int64_t shortest = alongRow ? stepsFor(4096) : 16;
        plan.partSteps =
            std::max(shortest, divideRoundingUp(schedule.rowSteps, tasks / schedule.keptSteps));
    }
    plan.partSteps = std::min(plan.partSteps, schedule.rowSteps);
    plan.parts = divideRoundingUp(schedule.rowSteps, plan.partSteps);
}

/// Rows of a staged program are walked several times and cannot be split, so tiles across them must
/// fit the cache and be many.
size_t lanesForStages(const afp_program& program) {
    constexpr int64_t enoughTiles = 16;
    for (size_t lanes = mostLanes(program); lanes > fewestLanes; lanes /= 2) {
        const Schedule schedule = makeSchedule(program, lanes);
        const int64_t bytes =
            schedule.rowSteps * static_cast<int64_t>(schedule.lanes() * widestElement(program));
        if (schedule.tiling != Tiling::AcrossRows ||
            (schedule.keptSteps >= enoughTiles && 4 * bytes <= cachedRowBytes)) {
            return lanes;
        }
    }
    return fewestLanes;
}

/// For rows that are walked side by side from end to end: the width that gives each thread the same
/// work. No result depends on it.
size_t lanesForThreads(const afp_program& program) {
    const size_t widest = mostLanes(program);
    const Schedule first = makeSchedule(program, widest);
    const auto threads = static_cast<int64_t>(threadCount());
    constexpr int64_t plentyOfRounds = 8;
    if (first.tiling != Tiling::AcrossRows || first.lanes() <= fewestLanes ||
        first.keptSteps >= plentyOfRounds * threads) {
        return widest;
    }
    constexpr size_t overheadInLanes = 64;
    const auto costOf = [&](const Schedule& schedule) {
        const auto rounds = static_cast<size_t>(divideRoundingUp(schedule.keptSteps, threads));
        return rounds * (schedule.lanes() + overheadInLanes);
    };
    size_t best = widest;
    size_t leastCost = costOf(first);
    for (size_t lanes = widest; lanes >= fewestLanes; lanes -= overheadInLanes) {
        const Schedule schedule = makeSchedule(program, lanes);
        if (schedule.tiling == Tiling::AcrossRows && costOf(schedule) < leastCost) {
            best = lanes;
            leastCost = costOf(schedule);
        }
    }
    return best;
}

size_t firstChoiceOfLanes(const afp_program& program) {
    if ((program.features & AFP_FEATURE_STAGES) != 0) {
        return lanesForStages(program);
    }
    const bool walksRows = (program.features & (AFP_FEATURE_SCAN | AFP_FEATURE_CARRY)) != 0;
    return walksRows ? lanesForThreads(program) : mostLanes(program);
}

}  // namespace

std::unique_ptr<Plan> makePlan(const afp_program& program) {
    for (size_t lanes = firstChoiceOfLanes(program);; lanes /= 2) {
        auto plan = std::make_unique<Plan>();
        plan->schedule = makeSchedule(program, lanes);
        plan->epilogueSchedule = plan->schedule.oncePerRow();
        plan->points = pointsAlong(program, allAxes);
        plan->streams = storedBytes(program) >= streamedBytes;
        splitRows(program, *plan);
        lower(program, *plan);
        if (plan->busyBytes <= mostBusyBytes || lanes < 2 * fewestLanes) {
            plan->nanoseconds = guessNanoseconds(program, *plan);
            return plan;
        }
    }
}

bool benefitsFromStaging(const afp_program& program) {
    constexpr int64_t tooSmallToShare = 32768;
    constexpr int64_t enoughRows = 16;
    if (pointsAlong(program, allAxes) <= tooSmallToShare) {
        return true;
    }
    const Schedule schedule = makeSchedule(program, firstChoiceOfLanes(program));
    const auto stepBytes = static_cast<int64_t>(schedule.lanes() * widestElement(program));
    return schedule.keptSteps >= enoughRows && schedule.rowSteps * stepBytes <= cachedRowBytes;
}

}  // namespace anyfire::cpu
