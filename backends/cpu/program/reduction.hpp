// The running state of one AFP_REDUCE and its AFP_POSITION.
#pragma once

#include <array>

#include "cpu/program/frame.hpp"
#include "cpu/simd/combiners.hpp"

namespace anyfire::cpu {

class Reduction {
  public:
    /// `result` and `position` are registers; the second may be AFP_NONE.
    Reduction(const afp_program& program, const Schedule& schedule, const afp_value& value,
              int result, int position, FrameLayout& layout);

    void begin(Frame& frame) const;
    /// Takes in the current tile. `factors` may be null.
    void add(Frame& frame, const void* values, const void* factors) const;
    /// Ends the row, and defines the registers.
    void finish(Frame& frame) const;

    // A row that threads share is reduced in parts, which one of them then takes in, in order.
    size_t partBytes() const;
    void finishPart(Frame& frame, std::byte* part) const;
    void addPart(Frame& frame, const std::byte* part) const;

  private:
    std::byte* totals(const Frame& frame, int tier) const;
    size_t totalLanes(const Frame& frame) const;
    size_t resultLanes(const Frame& frame) const;
    uint32_t placeInRow(const Frame& frame) const;
    void carryUp(Frame& frame) const;
    void joinSlices(Frame& frame, std::byte* totals) const;
    std::byte* settle(Frame& frame) const;

    const Combiners& kernels_;
    const Schedule& schedule_;
    size_t elementBytes_;
    bool ranked_;
    int result_;
    int position_;
    size_t mostResults_;
    std::array<int64_t, AFP_MAX_AXES> placeStrides_{};

    /// A float sum is a tree: each tier of totals is emptied into the next after a few additions.
    int tiers_ = 1;
    size_t tierBytes_;
    size_t totals_;
    size_t additions_;
    size_t positions_ = 0;
};

/// Fails for a type that has no arithmetic.
const Combiners& combinersFor(afp_combiner combiner, afp_type type);

}  // namespace anyfire::cpu
