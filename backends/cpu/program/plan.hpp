// A program made ready: instructions over tiles, and how the work is shared out.
#pragma once

#include <deque>
#include <optional>

#include "cpu/program/addressing.hpp"
#include "cpu/program/reduction.hpp"

namespace anyfire::cpu {

/// Instructions, ordered so that those inside more loops come later.
struct Pass {
    std::vector<InstructionPointer> instructions;
    /// By level: the first instruction that must run again when that loop takes a step.
    std::array<uint32_t, AFP_MAX_AXES + 2> firstOfLevel{};
    /// Those that this pass feeds.
    std::vector<const Reduction*> reductions;
};

struct ScanState {
    const Combiners* kernels;
    size_t elementBytes;
    size_t totals;
    size_t partTotals;  ///< room to set the totals aside
    size_t restarted;   ///< a bool: whether a flag was true since this was last cleared
    /// The scan without its store, which finds what a part of a row hands on.
    Pass preview;
};

struct CompactionState {
    const Addressing* target;
    const Addressing* countTarget;
    size_t packed;
    size_t count;  ///< a size_t: the elements in `packed`
};

struct ScatterState {
    const Addressing* target;
    const Combiners* kernels;  ///< null for a plain scatter
    int64_t firstElement;
    int64_t elements;  ///< that it may write; zero if unknown
};

struct Plan {
    Schedule schedule;
    Schedule epilogueSchedule;
    FrameLayout layout;
    std::vector<Register> registers;
    size_t valuesOffset = 0;
    /// The bytes of tiles that each step works on.
    size_t busyBytes = 0;

    // Instructions point into these two.
    std::deque<Addressing> addressings;
    std::deque<Reduction> reductions;

    /// Each runs along the whole row before the next begins.
    std::vector<Pass> rowPasses;
    /// Runs once for each row, after those.
    Pass epilogue;

    std::optional<ScanState> scan;
    std::optional<CompactionState> compaction;
    std::optional<ScatterState> scatter;

    /// Threads may share a row in parts of this many steps. The shape alone decides it, so that
    /// results do not depend on the number of threads.
    int64_t partSteps = 1;
    int64_t parts = 1;

    int64_t points = 0;
    bool streams = false;
    double nanoseconds = 0;  ///< a guess at the time on one thread
};

std::unique_ptr<Plan> makePlan(const afp_program& program);

/// Whether a staged program is better run whole than as one program for each stage.
bool benefitsFromStaging(const afp_program& program);

void execute(const Plan& plan, const afp_arguments& arguments);

}  // namespace anyfire::cpu
