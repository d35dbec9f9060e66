#include "cpu/program/reduction.hpp"

#include <algorithm>
#include <cstring>
#include <span>

#include "support/failure.hpp"
#include "system/text.hpp"

namespace anyfire::cpu {
namespace {

constexpr int64_t additionsPerTier = 32;

}  // namespace

const Combiners& combinersFor(afp_combiner combiner, afp_type type) {
    const Combiners* found = combiners(combiner, type);
    if (found == nullptr) {
        throw support::Failure(AFP_UNSUPPORTED,
                               text("combiner {} does not take type {}", static_cast<int>(combiner),
                                    static_cast<int>(type)));
    }
    return *found;
}

Reduction::Reduction(const afp_program& program, const Schedule& schedule, const afp_value& value,
                     int result, int position, FrameLayout& layout)
    : kernels_(combinersFor(static_cast<afp_combiner>(value.code), value.type)),
      schedule_(schedule),
      elementBytes_(afp_size_of(value.type)),
      ranked_(position != AFP_NONE),
      result_(result),
      position_(position),
      mostResults_(schedule.rowsIn(schedule.lanes())),
      tierBytes_(schedule.tiling == Tiling::AlongRow ? foldBytes
                                                     : tileBytes(schedule.lanes(), elementBytes_)) {
    if (value.code == AFP_SUM && (value.type == AFP_F32 || value.type == AFP_F64)) {
        for (int64_t reach = additionsPerTier; reach < schedule.rowSteps;
             reach *= additionsPerTier) {
            ++tiers_;
        }
    }
    totals_ = layout.reserve(tierBytes_ * static_cast<size_t>(tiers_));
    additions_ = layout.reserve(sizeof(int64_t));
    if (ranked_) {
        positions_ = layout.reserve(tileBytes(schedule.lanes(), sizeof(uint32_t)));
    }
    int64_t stride = 1;
    for (int axis = program.row_begin; axis < program.row_end; ++axis) {
        placeStrides_[axis] = stride;
        stride *= program.extent[axis];
    }
}

std::byte* Reduction::totals(const Frame& frame, int tier) const {
    return frame.at<std::byte>(totals_ + static_cast<size_t>(tier) * tierBytes_);
}

size_t Reduction::totalLanes(const Frame& frame) const {
    switch (schedule_.tiling) {
        case Tiling::AlongRow: return foldBytes / elementBytes_;
        case Tiling::Interleaved: return schedule_.lanes();
        case Tiling::WholeRows: return 0;
        default: return frame.lanes[Current];
    }
}

size_t Reduction::resultLanes(const Frame& frame) const {
    return schedule_.rowsIn(frame.lanes[Current]);
}

uint32_t Reduction::placeInRow(const Frame& frame) const {
    int64_t place = 0;
    for (int axis = 0; axis < AFP_MAX_AXES; ++axis) {
        place += frame.coordinate[axis] * placeStrides_[axis];
    }
    return static_cast<uint32_t>(place);
}

void Reduction::begin(Frame& frame) const {
    for (int tier = 0; tier < tiers_; ++tier) {
        kernels_.clear(totals(frame, tier), totalLanes(frame));
    }
    *frame.at<int64_t>(additions_) = 0;
    if (ranked_) {
        std::fill_n(frame.at<uint32_t>(positions_), totalLanes(frame), noPosition);
    }
}

void Reduction::add(Frame& frame, const void* values, const void* factors) const {
    const size_t lanes = frame.lanes[Current];
    const bool alongRow = schedule_.tiling == Tiling::AlongRow;
    auto* positions = ranked_ ? frame.at<uint32_t>(positions_) : nullptr;
    if (schedule_.tiling == Tiling::WholeRows) {
        kernels_.foldRows(totals(frame, 0), positions, values, factors, schedule_.sliceLanes,
                          lanes);
    } else if (!ranked_) {
        (alongRow ? kernels_.fold : kernels_.merge)(totals(frame, 0), values, factors, lanes);
        carryUp(frame);
    } else if (alongRow) {
        kernels_.foldRanked(totals(frame, 0), positions, values, placeInRow(frame), lanes);
    } else {
        kernels_.mergeRanked(totals(frame, 0), positions, values, nullptr, placeInRow(frame),
                             lanes);
    }
}

void Reduction::carryUp(Frame& frame) const {
    int64_t additions = ++*frame.at<int64_t>(additions_);
    for (int tier = 0; tier + 1 < tiers_ && additions % additionsPerTier == 0; ++tier) {
        kernels_.merge(totals(frame, tier + 1), totals(frame, tier), nullptr, totalLanes(frame));
        kernels_.clear(totals(frame, tier), totalLanes(frame));
        additions /= additionsPerTier;
    }
}

/// Leaves the rows' results in the first slice.
void Reduction::joinSlices(Frame& frame, std::byte* totals) const {
    const size_t slice = schedule_.sliceLanes;
    auto* positions = frame.at<uint32_t>(positions_);
    for (size_t step = 1; ranked_ && step < schedule_.height; ++step) {
        // So far, each lane has had the place of its tile's first slice.
        for (uint32_t& position : std::span(positions + step * slice, slice)) {
            position += position != noPosition ? static_cast<uint32_t>(step) : 0;
        }
    }
    for (size_t left = schedule_.height; left > 1;) {
        const size_t lanes = left / 2 * slice;
        left -= left / 2;
        const std::byte* upper = totals + left * slice * elementBytes_;
        if (ranked_) {
            kernels_.mergeRanked(totals, positions, upper, positions + left * slice, 0, lanes);
        } else {
            kernels_.merge(totals, upper, nullptr, lanes);
        }
    }
}

std::byte* Reduction::settle(Frame& frame) const {
    for (int tier = 0; tier + 1 < tiers_; ++tier) {
        kernels_.merge(totals(frame, tier + 1), totals(frame, tier), nullptr, totalLanes(frame));
    }
    std::byte* results = totals(frame, tiers_ - 1);
    if (schedule_.tiling == Tiling::AlongRow && !ranked_) {
        kernels_.collapse(results);
    } else if (schedule_.tiling == Tiling::Interleaved) {
        joinSlices(frame, results);
    }
    return results;
}

void Reduction::finish(Frame& frame) const {
    frame.values[result_] = settle(frame);
    if (ranked_) {
        auto* positions = frame.at<uint32_t>(positions_);
        for (uint32_t& position : std::span(positions, resultLanes(frame))) {
            position = position != noPosition ? position : 0;
        }
        frame.values[position_] = positions;
    }
}

size_t Reduction::partBytes() const {
    // Rounded up, so that the next reduction's part is aligned.
    const size_t lanes = (mostResults_ + 1) / 2 * 2;
    return lanes * (elementBytes_ + (ranked_ ? sizeof(uint32_t) : 0));
}

void Reduction::finishPart(Frame& frame, std::byte* part) const {
    const size_t lanes = resultLanes(frame);
    std::memcpy(part, settle(frame), lanes * elementBytes_);
    if (ranked_) {
        std::memcpy(part + lanes * elementBytes_, frame.at<void>(positions_),
                    lanes * sizeof(uint32_t));
    }
}

void Reduction::addPart(Frame& frame, const std::byte* part) const {
    const size_t lanes = resultLanes(frame);
    if (ranked_) {
        const auto* places = reinterpret_cast<const uint32_t*>(part + lanes * elementBytes_);
        kernels_.mergeRanked(totals(frame, 0), frame.at<uint32_t>(positions_), part, places, 0,
                             lanes);
    } else {
        kernels_.merge(totals(frame, 0), part, nullptr, lanes);
        carryUp(frame);
    }
}

}  // namespace anyfire::cpu
