#include "cpu/program/addressing.hpp"

namespace anyfire::cpu {

Addressing::Addressing(const afp_program& program, const Schedule& schedule,
                       const afp_access& access)
    : buffer_(access.buffer),
      elementBytes_(buffer_ == AFP_NONE ? 0 : afp_size_of(program.buffer_types[buffer_])),
      origin_(access.origin),
      shape_(schedule.shapeOf(axesOf(program, access))),
      level_(schedule.levelOf(axesOf(program, access))),
      sliceLanes_(schedule.sliceLanes) {
    for (int axis = 0; axis < program.axis_count; ++axis) {
        const bool whole = axis != schedule.cutAxis && (schedule.tileAxes >> axis & 1) != 0;
        if (whole || access.stride[axis] == 0) {
            continue;
        }
        terms_.push_back({axis, access.stride[axis], access.rotation[axis], program.extent[axis]});
        if (axis == schedule.cutAxis) {
            cut_ = terms_.back();
        }
    }
    if (schedule.wholeAxes.empty() || shape_ == Uniform) {
        laneStride_ = cut_.stride;
        runs_.push_back({0, schedule.lanes(), 0});
    } else {
        tabulate(program, schedule, access);
    }
    dense_ = shape_ == Current && laneStride_ == 1 && runs_.size() == 1 && runs_[0].offset == 0;
}

void Addressing::tabulate(const afp_program& program, const Schedule& schedule,
                          const afp_access& access) {
    table_.reserve(schedule.lanes());
    table_.push_back(0);
    const auto repeatAlong = [&](int64_t steps, int64_t stride, int64_t rotation) {
        const size_t inner = table_.size();
        table_.resize(inner * static_cast<size_t>(steps));
        for (int64_t step = steps - 1; step >= 0; --step) {
            const int64_t offset = (step + rotation) % steps * stride;
            for (size_t lane = 0; lane < inner; ++lane) {
                table_[static_cast<size_t>(step) * inner + lane] = table_[lane] + offset;
            }
        }
    };
    for (const int axis : schedule.wholeAxes) {
        repeatAlong(program.extent[axis], access.stride[axis], access.rotation[axis]);
    }
    if (cut_.stride == 1 &&
        std::ranges::all_of(table_, [](int64_t offset) { return offset == 0; })) {
        repeats_ = sliceLanes_;
    }
    repeatAlong(static_cast<int64_t>(schedule.height), cut_.stride, 0);

    constexpr size_t shortestUsefulRun = 12;
    laneStride_ = access.stride[schedule.wholeAxes.front()];
    for (size_t lane = 0; lane < table_.size(); ++lane) {
        if (lane > 0 && table_[lane] == table_[lane - 1] + laneStride_) {
            ++runs_.back().lanes;
        } else if (runs_.size() * shortestUsefulRun > table_.size()) {
            runs_.clear();
            return;
        } else {
            runs_.push_back({lane, 1, table_[lane]});
        }
    }
    table_ = {};
}

void Addressing::lookAhead(const Schedule& schedule, const afp_access& access, int level) {
    const auto stepOf = [&](const Loop& loop) { return access.stride[loop.axis] * loop.step; };
    if (level > 0) {
        const Loop& loop = schedule.loops[level - 1];
        const int64_t outer = level > 1 ? stepOf(schedule.loops[level - 2]) : 0;
        ahead_ = {loop.axis, (loop.count - 1) * loop.step, stepOf(loop),
                  outer - (loop.count - 1) * stepOf(loop)};
    }
}

}  // namespace anyfire::cpu
