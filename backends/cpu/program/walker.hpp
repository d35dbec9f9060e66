// One thread's walk through a plan's loops.
#pragma once

#include "cpu/memory.hpp"
#include "cpu/program/plan.hpp"

namespace anyfire::cpu {

class Walker {
  public:
    Walker(const Plan& plan, const afp_arguments& arguments);
    Walker(const Walker&) = delete;
    ~Walker();

    Frame& frame() { return frame_; }

    /// Goes to a step of the kept loops: a row, or a tile of rows.
    void moveTo(int64_t keptStep);
    /// Runs a pass along one part of the current row.
    void runPart(const Pass& pass, int64_t part);
    void runEpilogue();

    /// Runs the whole program over these steps of the kept loops.
    void runRows(int64_t first, int64_t end);

  private:
    void seek(int firstLoop, int endLoop, int64_t step);
    int advance(int endLoop);
    void setCoordinate(int axis, int64_t coordinate);
    void run(const Pass& pass, int level);
    void runAlongRow(const Pass& pass, int64_t first, int64_t end);

    const Plan& plan_;
    const Schedule& schedule_;
    Frame frame_;
    /// The outermost kept loop that has moved since the passes last ran; 0 if they have to start
    /// over.
    int changedLevel_ = 0;
    HostMemory largeFrame_;
    alignas(FrameLayout::alignment) std::byte smallFrame_[24 * 1024];
};

}  // namespace anyfire::cpu
