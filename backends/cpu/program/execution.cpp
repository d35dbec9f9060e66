// Shares a plan's work among threads.
#include <cstring>
#include <thread>
#include <utility>

#include "cpu/program/plan.hpp"
#include "cpu/program/walker.hpp"
#include "cpu/workers.hpp"

namespace anyfire::cpu {
namespace {

/// Calls `body(walker, first, end)` for ranges that cover the tasks.
template <class Body>
void walkTasks(const Plan& plan, const afp_arguments& arguments, Tasks tasks, Body body) {
    tasks.run([&](Tasks::Share& share) {
        Walker walker(plan, arguments);
        while (share.next()) {
            body(walker, share.first, share.end);
        }
    });
}

void runWholeRows(const Plan& plan, const afp_arguments& arguments) {
    walkTasks(plan, arguments, Tasks(plan.schedule.keptSteps, plan.nanoseconds),
              [](Walker& walker, int64_t first, int64_t end) { walker.runRows(first, end); });
}

void runSplitReductions(const Plan& plan, const afp_arguments& arguments) {
    const Pass& pass = plan.rowPasses[0];
    const int64_t rows = plan.schedule.keptSteps;
    int64_t partBytes = 0;
    for (const Reduction* reduction : pass.reductions) {
        partBytes += static_cast<int64_t>(reduction->partBytes());
    }
    const int64_t allBytes = rows * plan.parts * partBytes;
    const HostMemory parts = allocateHost(static_cast<size_t>(allBytes));
    const auto beginRow = [&](Walker& walker, int64_t row) {
        walker.moveTo(row);
        for (const Reduction* reduction : pass.reductions) {
            reduction->begin(walker.frame());
        }
    };

    // Rows come fastest, since neighbouring rows often share their cache lines.
    const auto reduceParts = [&](Walker& walker, int64_t first, int64_t end) {
        for (int64_t task = first; task < end; ++task) {
            beginRow(walker, task % rows);
            walker.runPart(pass, task / rows);
            std::byte* part = parts.get() + task * partBytes;
            for (const Reduction* reduction : pass.reductions) {
                reduction->finishPart(walker.frame(), part);
                part += reduction->partBytes();
            }
        }
    };
    walkTasks(plan, arguments, Tasks(rows * plan.parts, plan.nanoseconds), reduceParts);

    const auto joinParts = [&](Walker& walker, int64_t first, int64_t end) {
        for (int64_t row = first; row < end; ++row) {
            beginRow(walker, row);
            const std::byte* firstPart = parts.get() + row * partBytes;
            for (const Reduction* reduction : pass.reductions) {
                for (int64_t part = 0; part < plan.parts; ++part) {
                    reduction->addPart(walker.frame(), firstPart + part * rows * partBytes);
                }
                reduction->finish(walker.frame());
                firstPart += reduction->partBytes();
            }
            walker.runEpilogue();
        }
    };
    walkTasks(plan, arguments, Tasks(rows, nanosecondsToCopy(allBytes)), joinParts);
}

/// Lets tasks take turns, in order, at some shared state. The tasks must be begun in order.
class Relay {
  public:
    template <class Body>
    void takeTurn(int64_t task, Body body) {
        constexpr int spinsBeforeYielding = 2000;
        for (int spins = 0; turn_.load(std::memory_order_acquire) != task;) {
            if (spins < spinsBeforeYielding) {
                ++spins;
            } else {
                std::this_thread::yield();
            }
        }
        body();
        turn_.store(task + 1, std::memory_order_release);
    }

  private:
    alignas(64) std::atomic<int64_t> turn_ = 0;
};

/// Each part is read twice, but the second time from the cache.
void runSplitScan(const Plan& plan, const afp_arguments& arguments, const Tasks& tasks) {
    const ScanState& scan = *plan.scan;
    const size_t mostRows = plan.schedule.rowsIn(plan.schedule.lanes());
    const HostMemory running = allocateHost(mostRows * scan.elementBytes);
    Relay relay;
    walkTasks(plan, arguments, tasks, [&](Walker& walker, int64_t task, int64_t) {
        const int64_t part = task % plan.parts;
        Frame& frame = walker.frame();
        walker.moveTo(task / plan.parts);
        const size_t rows = plan.schedule.rowsIn(frame.lanes[Current]);
        void* totals = frame.at<void>(scan.totals);
        void* partTotals = frame.at<void>(scan.partTotals);
        bool& restarted = *frame.at<bool>(scan.restarted);
        scan.kernels->clear(totals, rows);
        restarted = false;
        walker.runPart(scan.preview, part);
        std::memcpy(partTotals, totals, rows * scan.elementBytes);

        relay.takeTurn(task, [&] {
            if (part == 0) {
                scan.kernels->clear(running.get(), rows);
            }
            std::memcpy(totals, running.get(), rows * scan.elementBytes);
            if (restarted) {
                scan.kernels->clear(running.get(), rows);
            }
            scan.kernels->merge(running.get(), partTotals, nullptr, rows);
        });
        walker.runPart(plan.rowPasses[0], part);
    });
}

void runCompaction(const Plan& plan, const afp_arguments& arguments) {
    const CompactionState& state = *plan.compaction;
    const size_t elementBytes = state.target->elementBytes();
    Relay relay;
    uint64_t written = 0;
    const auto compact = [&](Walker& walker, int64_t part, int64_t) {
        Frame& frame = walker.frame();
        size_t& count = *frame.at<size_t>(state.count);
        count = 0;
        walker.runPart(plan.rowPasses[0], part);
        uint64_t before = 0;
        relay.takeTurn(part, [&] { before = std::exchange(written, written + count); });
        const uint64_t after = before + count;

        void* target = state.target->address(frame) + before * elementBytes;
        if (plan.streams) {
            byteKernels().stream(target, frame.at<void>(state.packed), count * elementBytes);
        } else {
            std::memcpy(target, frame.at<void>(state.packed), count * elementBytes);
        }
        if (part + 1 == plan.parts) {
            std::memcpy(state.countTarget->address(frame), &after, sizeof(after));
        }
    };
    walkTasks(plan, arguments, Tasks(plan.parts, plan.nanoseconds).inOrder(), compact);
}

/// Combines some bins into the target, leaving alone the elements whose bins nothing has changed.
void emptyBins(const ScatterState& state, const Frame& frame, const std::byte* bins, int64_t first,
               size_t count) {
    const size_t elementBytes = state.target->elementBytes();
    uint64_t identity = 0;
    state.kernels->clear(&identity, 1);
    std::vector<int32_t> indices(count);
    std::vector<uint8_t> changed(count);
    for (size_t bin = 0; bin < count; ++bin) {
        indices[bin] = static_cast<int32_t>(bin);
        changed[bin] = std::memcmp(bins + bin * elementBytes, &identity, elementBytes) != 0 ? 1 : 0;
    }
    state.kernels->scatter(state.target->element(frame, state.firstElement + first),
                           {indices.data(), false, changed.data()}, bins, false, count);
}

void runWithPrivateBins(const Plan& plan, const afp_arguments& arguments, const Tasks& tasks) {
    const ScatterState& state = *plan.scatter;
    const auto elements = static_cast<size_t>(state.elements);
    const size_t elementBytes = state.target->elementBytes();
    const size_t setBytes = tileBytes(elements, elementBytes);
    const HostMemory sets = allocateHost(setBytes * tasks.workers());
    tasks.run([&](Tasks::Share& share) {
        Walker walker(plan, arguments);
        walker.frame().privateBins = sets.get() + share.worker * setBytes;
        state.kernels->clear(walker.frame().privateBins, elements);
        while (share.next()) {
            walker.runRows(share.first, share.end);
        }
    });

    const Frame frame = {&arguments};
    const double nanoseconds = nanosecondsToCopy(static_cast<int64_t>(setBytes * tasks.workers()));
    Tasks(state.elements, nanoseconds).forEachRange([&](int64_t first, int64_t end) {
        std::byte* bins = sets.get() + static_cast<size_t>(first) * elementBytes;
        const auto count = static_cast<size_t>(end - first);
        for (size_t worker = 1; worker < tasks.workers(); ++worker) {
            state.kernels->merge(bins, bins + worker * setBytes, nullptr, count);
        }
        emptyBins(state, frame, bins, first, count);
    });
}

void runScatter(const Plan& plan, const afp_arguments& arguments) {
    const ScatterState& state = *plan.scatter;
    Tasks tasks(plan.schedule.keptSteps, plan.nanoseconds);
    const auto workers = static_cast<int64_t>(tasks.workers());
    constexpr int64_t mostPrivateBins = int64_t{1} << 20;
    if (state.kernels != nullptr && workers > 1 && state.elements > 0 &&
        state.elements <= std::min(mostPrivateBins, plan.points / workers)) {
        runWithPrivateBins(plan, arguments, tasks);
        return;
    }
    // Atomic updates cost several plain ones, and wide elements could be written in halves.
    constexpr int64_t workersThatRepayAtomics = 6;
    if (state.kernels != nullptr ? workers < workersThatRepayAtomics
                                 : state.target->elementBytes() > sizeof(uint64_t)) {
        tasks = Tasks(plan.schedule.keptSteps, 0);
    }
    walkTasks(plan, arguments, tasks, [&](Walker& walker, int64_t first, int64_t end) {
        walker.frame().sharesTarget = tasks.workers() > 1;
        walker.runRows(first, end);
    });
}

}  // namespace

void execute(const Plan& plan, const afp_arguments& arguments) {
    if (plan.compaction) {
        runCompaction(plan, arguments);
    } else if (plan.scatter) {
        runScatter(plan, arguments);
    } else if (plan.parts == 1) {
        runWholeRows(plan, arguments);
    } else if (!plan.scan) {
        runSplitReductions(plan, arguments);
    } else {
        const Tasks tasks = Tasks(plan.schedule.keptSteps * plan.parts, plan.nanoseconds).inOrder();
        if (tasks.workers() >= 2 * static_cast<size_t>(plan.schedule.keptSteps)) {
            runSplitScan(plan, arguments, tasks);
        } else {
            runWholeRows(plan, arguments);
        }
    }
}

}  // namespace anyfire::cpu
