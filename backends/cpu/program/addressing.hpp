// An afp_access, as it falls on the lanes of a tile.
#pragma once

#include <algorithm>

#include "cpu/program/frame.hpp"
#include "cpu/simd/prefetch.hpp"

namespace anyfire::cpu {

/// Consecutive lanes whose numbers are start + lane * stride, or start + table[lane].
struct Piece {
    size_t firstLane;
    size_t lanes;
    int64_t start;
    int64_t stride;
    const int64_t* table;
};

class Addressing {
  public:
    Addressing(const afp_program& program, const Schedule& schedule, const afp_access& access);

    Shape shape() const { return shape_; }
    int level() const { return level_; }
    size_t elementBytes() const { return elementBytes_; }

    /// Whether the lanes' numbers are consecutive, but for a rotation along the cut axis.
    bool isDense() const { return dense_; }

    /// How many consecutive numbers the lanes hold between jumps.
    size_t denseLanes() const { return laneStride_ == 1 && !runs_.empty() ? runs_[0].lanes : 1; }

    /// Where a dense row is broadcast down each slice: the lanes that share an element. Else 1.
    size_t repeats() const { return repeats_; }

    /// Whether the rotation along the cut axis comes round inside the current tile.
    bool wraps(const Frame& frame) const {
        return cut_.rotation != 0 && lanesBeforeWrap(frame) < frame.lanes[Current];
    }

    /// The number at the tile's first lane, leaving out rotations along its whole axes.
    int64_t start(const Frame& frame) const {
        int64_t number = origin_;
        for (const Term& term : terms_) {
            number += term.stride * term.rotated(frame);
        }
        return number;
    }

    /// The buffer's element that has this number.
    std::byte* element(const Frame& frame, int64_t number) const {
        const afp_pointer& pointer = frame.arguments->buffers[buffer_];
        return static_cast<std::byte*>(pointer.memory) +
               (pointer.offset + number) * static_cast<int64_t>(elementBytes_);
    }

    std::byte* address(const Frame& frame) const { return element(frame, start(frame)); }

    /// Where the tile will be after the next step of the loop that was given to lookAhead. It is a
    /// guess, only fit to prefetch from.
    const std::byte* nextAddress(const Frame& frame) const {
        const bool isLast = frame.coordinate[ahead_.axis] == ahead_.lastCoordinate;
        return element(frame, start(frame) + (isLast ? ahead_.turn : ahead_.step));
    }

    void lookAhead(const Schedule& schedule, const afp_access& access, int level);

    /// Fetches the lines that the next tile shares with others, which a stream cannot write whole.
    void prefetchEdges(const Frame& frame) const {
        const std::byte* begin = nextAddress(frame);
        for (const std::byte* edge : {begin, begin + frame.lanes[Current] * elementBytes_}) {
            if (reinterpret_cast<uintptr_t>(edge) % cacheLine != 0) {
                __builtin_prefetch(edge, 1);
            }
        }
    }

    /// Covers the first `lanes` lanes of the tile, in order.
    template <class Visit>
    void forEachPiece(const Frame& frame, size_t lanes, Visit visit) const {
        const int64_t first = start(frame);
        const size_t before = cut_.rotation != 0 ? std::min(lanes, lanesBeforeWrap(frame)) : lanes;
        visitUnwrapped(0, before, first, visit);
        if (before < lanes) {
            visitUnwrapped(before, lanes - before, first - cut_.stride * cut_.rotated(frame),
                           visit);
        }
    }

  private:
    struct Term {
        int axis = 0;
        int64_t stride = 0;
        int64_t rotation = 0;
        int64_t extent = 1;

        int64_t rotated(const Frame& frame) const {
            const int64_t moved = frame.coordinate[axis] + rotation;
            return moved < extent ? moved : moved - extent;
        }
    };

    struct Run {
        size_t firstLane;
        size_t lanes;
        int64_t offset;
    };

    struct Ahead {
        int axis = 0;
        int64_t lastCoordinate = 0;
        int64_t step = 0;
        int64_t turn = 0;  ///< from the loop's last step to the first of its next round
    };

    void tabulate(const afp_program& program, const Schedule& schedule, const afp_access& access);

    size_t lanesBeforeWrap(const Frame& frame) const {
        return static_cast<size_t>(cut_.extent - cut_.rotated(frame)) * sliceLanes_;
    }

    template <class Visit>
    void visitUnwrapped(size_t firstLane, size_t lanes, int64_t first, Visit& visit) const {
        if (runs_.empty()) {
            visit(Piece{firstLane, lanes, first, 0, table_.data()});
        }
        for (const Run& run : runs_) {
            if (run.firstLane >= lanes) {
                break;
            }
            visit(Piece{firstLane + run.firstLane, std::min(run.lanes, lanes - run.firstLane),
                        first + run.offset, laneStride_, nullptr});
        }
    }

    int buffer_;
    size_t elementBytes_;
    int64_t origin_;
    Shape shape_;
    int level_;
    size_t sliceLanes_;
    std::vector<Term> terms_;
    Term cut_;
    Ahead ahead_;
    bool dense_ = false;
    size_t repeats_ = 1;

    // A full tile, as runs with one stride, or as a table where those would be too short.
    int64_t laneStride_ = 0;
    std::vector<Run> runs_;
    std::vector<int64_t> table_;
};

inline void* Frame::define(int index) {
    const Register& place = registers[index];
    void* lanesAt =
        place.target != nullptr && lanes[Current] >= paddedLanes
            ? place.target->address(*this)
            : memory + place.slot + static_cast<size_t>(rowStep) * place.bytesPerRowStep;
    values[index] = lanesAt;
    return lanesAt;
}

}  // namespace anyfire::cpu
