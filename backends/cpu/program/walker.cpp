#include "cpu/program/walker.hpp"

#include <cstring>

namespace anyfire::cpu {

Walker::Walker(const Plan& plan, const afp_arguments& arguments)
    : plan_(plan), schedule_(plan.schedule), frame_{&arguments, plan.registers.data()} {
    if (plan.layout.bytes() > sizeof(smallFrame_)) {
        largeFrame_ = allocateHost(plan.layout.bytes());
    }
    frame_.memory = largeFrame_ ? largeFrame_.get() : smallFrame_;
    frame_.values = frame_.at<const void*>(plan.valuesOffset);
    frame_.lanes[Uniform] = 1;
    frame_.lanes[Full] = frame_.lanes[Current] = schedule_.lanes();
    for (const size_t tag : plan.layout.tags()) {
        std::memset(frame_.at<void>(tag), 0, FrameLayout::tagBytes);
    }
}

Walker::~Walker() {
    if (plan_.streams) {
        byteKernels().finishStreaming();
    }
}

inline void Walker::setCoordinate(int axis, int64_t coordinate) {
    frame_.coordinate[axis] = coordinate;
    if (axis == schedule_.cutAxis) {
        const auto left = static_cast<size_t>(schedule_.cutExtent - coordinate);
        frame_.lanes[Current] = schedule_.sliceLanes * std::min(schedule_.height, left);
    }
}

inline void Walker::seek(int firstLoop, int endLoop, int64_t step) {
    for (int index = endLoop - 1; index >= firstLoop; --index) {
        const Loop& loop = schedule_.loops[index];
        if (step < loop.count) {
            setCoordinate(loop.axis, step * loop.step);
            step = 0;
        } else {
            setCoordinate(loop.axis, step % loop.count * loop.step);
            step /= loop.count;
        }
    }
}

/// Takes one step, which must not be past the end, and gives the outermost level that moved.
inline int Walker::advance(int endLoop) {
    for (int level = endLoop;; --level) {
        const Loop& loop = schedule_.loops[level - 1];
        const int64_t next = frame_.coordinate[loop.axis] + loop.step;
        if (next < loop.count * loop.step) {
            setCoordinate(loop.axis, next);
            return level;
        }
        setCoordinate(loop.axis, 0);
    }
}

void Walker::run(const Pass& pass, int level) {
    const InstructionPointer* end = pass.instructions.data() + pass.instructions.size();
    for (auto* next = pass.instructions.data() + pass.firstOfLevel[level]; next != end; ++next) {
        (*next)->run(frame_);
    }
}

void Walker::runAlongRow(const Pass& pass, int64_t first, int64_t end) {
    seek(schedule_.keptLoops, schedule_.innermostLevel(), first);
    frame_.rowStep = first;
    run(pass, changedLevel_);
    while (++frame_.rowStep < end) {
        run(pass, advance(schedule_.innermostLevel()));
    }
}

void Walker::moveTo(int64_t keptStep) {
    seek(0, schedule_.keptLoops, keptStep);
    changedLevel_ = 0;
}

void Walker::runPart(const Pass& pass, int64_t part) {
    const int64_t first = part * plan_.partSteps;
    runAlongRow(pass, first, std::min(first + plan_.partSteps, schedule_.rowSteps));
}

void Walker::runEpilogue() {
    frame_.rowStep = 0;
    const size_t lanes = frame_.lanes[Current];
    if (schedule_.packsRows()) {
        frame_.lanes[Full] = plan_.epilogueSchedule.lanes();
        frame_.lanes[Current] = schedule_.rowsIn(lanes);
    }
    run(plan_.epilogue, changedLevel_);
    frame_.lanes[Full] = schedule_.lanes();
    frame_.lanes[Current] = lanes;
}

void Walker::runRows(int64_t first, int64_t end) {
    moveTo(first);
    for (int64_t step = first; step < end; ++step) {
        if (step > first) {
            changedLevel_ = advance(schedule_.keptLoops);
        }
        if (plan_.scan) {
            plan_.scan->kernels->clear(frame_.at<void>(plan_.scan->totals),
                                       schedule_.rowsIn(frame_.lanes[Current]));
        }
        for (const Pass& pass : plan_.rowPasses) {
            for (const Reduction* reduction : pass.reductions) {
                reduction->begin(frame_);
            }
            runAlongRow(pass, 0, schedule_.rowSteps);
            for (const Reduction* reduction : pass.reductions) {
                reduction->finish(frame_);
            }
        }
        if (!plan_.reductions.empty()) {
            runEpilogue();
        }
    }
}

}  // namespace anyfire::cpu
