#include "cpu/program/transfers.hpp"

#include <cstring>
#include <span>

#include "cpu/simd/movement.hpp"

namespace anyfire::cpu {
namespace {

class Load final : public Instruction {
  public:
    explicit Load(const LoadRequest& request)
        : request_(request), from_(*request.from), movers_(movers(from_.elementBytes())) {}

    void run(Frame& frame) const override {
        const size_t lanes = frame.lanes[request_.shape];
        const auto* flags = frame.read<uint8_t>(request_.guard);
        if (flags != nullptr && request_.guardIsUniform) {
            if (*flags == 0) {
                std::memset(frame.define(request_.result), 0, lanes * from_.elementBytes());
                return;
            }
            flags = nullptr;
        } else if (flags != nullptr && std::memchr(flags, 0, lanes) == nullptr) {
            flags = nullptr;
        }

        const int64_t index = uniformIndex(frame);
        const bool liesReady = request_.shape == Uniform ||
                               (request_.inPlace && lanes >= paddedLanes && !from_.wraps(frame));
        if (flags == nullptr && liesReady) {
            frame.values[request_.result] = from_.element(frame, from_.start(frame) + index);
        } else {
            copy(frame, index, flags, lanes);
        }
    }

  private:
    int64_t uniformIndex(const Frame& frame) const {
        if (request_.index == AFP_NONE) {
            return 0;
        }
        return request_.indexIsWide ? *frame.read<int64_t>(request_.index)
                                    : *frame.read<int32_t>(request_.index);
    }

    void copy(Frame& frame, int64_t index, const uint8_t* flags, size_t lanes) const {
        auto* tile = static_cast<std::byte*>(frame.define(request_.result));
        from_.forEachPiece(frame, lanes, [&](const Piece& piece) {
            void* to = tile + piece.firstLane * from_.elementBytes();
            const void* source = from_.element(frame, piece.start + index);
            const uint8_t* wanted = flags != nullptr ? flags + piece.firstLane : nullptr;
            if (piece.table != nullptr && wanted == nullptr && from_.repeats() > 1) {
                movers_.repeat(to, source, from_.repeats(), piece.lanes);
            } else if (piece.table != nullptr) {
                movers_.gather(to, source, {piece.table, true, wanted}, piece.lanes);
            } else if (wanted != nullptr) {
                movers_.readWhere(to, source, piece.stride, wanted, piece.lanes);
            } else {
                movers_.read(to, source, piece.stride, piece.lanes);
            }
        });
    }

    LoadRequest request_;
    const Addressing& from_;
    const Movers& movers_;
};

/// Transposes the lanes of many steps at once, so that each cache line is fetched only once.
class PanelLoad final : public Instruction {
  public:
    PanelLoad(const LoadRequest& request, const afp_access& access, const Schedule& schedule,
              FrameLayout& layout)
        : from_(*request.from),
          movers_(movers(from_.elementBytes())),
          result_(request.result),
          along_(schedule.loops.back()),
          rotation_(access.rotation[along_.axis]),
          laneStride_(access.stride[schedule.cutAxis]),
          mostSteps_(std::min<int64_t>({along_.count, tallest, readBytes / elementBytes()})),
          prefetches_(request.prefetches),
          // The odd cache line keeps the panel's columns out of one another's cache sets.
          stepBytes_(tileBytes(schedule.lanes(), from_.elementBytes()) + FrameLayout::alignment),
          tag_(layout.reserveTag()),
          panel_(layout.reserve(stepBytes_ * static_cast<size_t>(mostSteps_))) {}

    void run(Frame& frame) const override {
        Held& held = *frame.at<Held>(tag_);
        const int64_t number = from_.start(frame);
        const size_t lanes = frame.lanes[Current];
        if (number < held.first || number >= held.first + held.steps || lanes != held.lanes) {
            const int64_t step = (frame.coordinate[along_.axis] + rotation_) % along_.count;
            held = {number, std::min(mostSteps_, along_.count - step), lanes};
            const bool isLast = step + held.steps == along_.count;
            held.next =
                number + (isLast ? laneStride_ * static_cast<int64_t>(lanes) - step : held.steps);
            movers_.transpose(
                frame.at<void>(panel_), static_cast<int64_t>(stepBytes_ / from_.elementBytes()),
                from_.element(frame, number), laneStride_, lanes, static_cast<size_t>(held.steps));
        }
        const auto step = static_cast<size_t>(number - held.first);
        frame.values[result_] = frame.at<void>(panel_ + step * stepBytes_);
        if (prefetches_) {
            const auto steps = static_cast<size_t>(held.steps);
            prefetchLanes(frame, held.next, step * lanes / steps, (step + 1) * lanes / steps);
        }
    }

  private:
    static constexpr int64_t readBytes = 256;
    static constexpr int64_t tallest = 128;

    int64_t elementBytes() const { return static_cast<int64_t>(from_.elementBytes()); }

    /// Each step fetches its share of the next panel.
    void prefetchLanes(const Frame& frame, int64_t panel, size_t first, size_t end) const {
        const int64_t laneBytes = laneStride_ * elementBytes();
        const std::byte* lane =
            from_.element(frame, panel) + static_cast<int64_t>(first) * laneBytes;
        if (laneBytes > 0 && laneBytes <= readBytes) {
            prefetch(lane, (end - first) * static_cast<size_t>(laneBytes));
            return;
        }
        for (; first < end; ++first, lane += laneBytes) {
            // The line in which the lane begins came with the panel before.
            prefetch(lane + cacheLine - 1, static_cast<size_t>(mostSteps_ * elementBytes()));
        }
    }

    struct Held {
        int64_t first;
        int64_t steps;
        size_t lanes;
        int64_t next = 0;
    };
    static_assert(sizeof(Held) <= FrameLayout::tagBytes);

    const Addressing& from_;
    const Movers& movers_;
    int result_;
    Loop along_;
    int64_t rotation_;
    int64_t laneStride_;
    int64_t mostSteps_;
    bool prefetches_;
    size_t stepBytes_;
    size_t tag_;
    size_t panel_;
};

/// Where an access begins, with each rotation taken the shorter way round.
int64_t displacement(const afp_program& program, const afp_access& access) {
    int64_t number = access.origin;
    for (int axis = 0; axis < program.axis_count; ++axis) {
        const int64_t rotation = access.rotation[axis];
        const int64_t extent = program.extent[axis];
        number += access.stride[axis] * (2 * rotation > extent ? rotation - extent : rotation);
    }
    return number;
}

bool trails(const afp_program& program, const afp_access& access, const afp_access& leader) {
    constexpr int64_t cachedElements = 32768;
    const int64_t gap = displacement(program, leader) - displacement(program, access);
    return access.buffer == leader.buffer && gap > 0 && gap < cachedElements &&
           std::equal(access.stride, access.stride + program.axis_count, leader.stride);
}

}  // namespace

std::vector<bool> accessesWorthPrefetching(const afp_program& program) {
    constexpr int64_t uncachedBytes = int64_t{8} << 20;
    std::vector<bool> worth(program.access_count);
    for (const afp_value& value : std::span(program.values, program.value_count)) {
        if (value.kind != AFP_LOAD || value.operands[0] != AFP_NONE) {
            continue;
        }
        const afp_access& access = program.accesses[value.slot];
        const int64_t bytes = pointsAlong(program, axesOf(program, access)) *
                              static_cast<int64_t>(afp_size_of(value.type));
        worth[value.slot] =
            bytes >= uncachedBytes &&
            std::none_of(program.accesses, program.accesses + program.access_count,
                         [&](const afp_access& other) { return trails(program, access, other); });
    }
    return worth;
}

InstructionPointer makeLoad(const LoadRequest& request) {
    if (request.shape == Uniform && request.index == AFP_NONE && request.guard == AFP_NONE) {
        return makeInstruction([from = request.from, result = request.result](Frame& frame) {
            frame.values[result] = from->address(frame);
        });
    }
    return std::make_unique<Load>(request);
}

InstructionPointer makeGather(const LoadRequest& request) {
    const auto gather = movers(request.from->elementBytes()).gather;
    return makeInstruction([request, gather](Frame& frame) {
        const Indices indices = {frame.values[request.index], request.indexIsWide,
                                 frame.read<uint8_t>(request.guard)};
        gather(frame.define(request.result), request.from->address(frame), indices,
               frame.lanes[request.shape]);
    });
}

InstructionPointer makePanelLoad(const LoadRequest& request, const afp_access& access,
                                 const Schedule& schedule, FrameLayout& layout) {
    return std::make_unique<PanelLoad>(request, access, schedule, layout);
}

InstructionPointer makeExpansion(const Schedule& schedule, int result, int source,
                                 size_t elementBytes) {
    const size_t slice = schedule.sliceLanes;
    if (schedule.tiling == Tiling::WholeRows) {
        return makeInstruction([=, repeat = movers(elementBytes).repeat](Frame& frame) {
            repeat(frame.define(result), frame.values[source], slice, frame.lanes[Current]);
        });
    }
    return makeInstruction([=, bytes = schedule.lanes() * elementBytes](Frame& frame) {
        auto* tile = static_cast<std::byte*>(frame.define(result));
        std::memcpy(tile, frame.values[source], slice * elementBytes);
        for (size_t done = slice * elementBytes; done < bytes; done *= 2) {
            std::memcpy(tile + done, tile, std::min(done, bytes - done));
        }
    });
}

InstructionPointer makeCoordinate(const Addressing* numbers, int result, size_t elementBytes) {
    const auto count = movers(elementBytes).count;
    return makeInstruction([=](Frame& frame) {
        auto* tile = static_cast<std::byte*>(frame.define(result));
        numbers->forEachPiece(frame, frame.lanes[numbers->shape()], [&](const Piece& piece) {
            count(tile + piece.firstLane * elementBytes, piece.start, piece.stride, piece.table,
                  piece.lanes);
        });
    });
}

InstructionPointer makeStore(const Addressing* to, int value, bool streams) {
    if (to->isDense()) {
        const auto stream = streams ? byteKernels().stream : nullptr;
        return makeInstruction([=](Frame& frame) {
            void* target = to->address(frame);
            const size_t bytes = frame.lanes[Current] * to->elementBytes();
            if (stream != nullptr) {
                to->prefetchEdges(frame);
                stream(target, frame.values[value], bytes);
            } else if (target != frame.values[value]) {
                std::memcpy(target, frame.values[value], bytes);
            }
        });
    }
    const Movers* kernels = &movers(to->elementBytes());
    return makeInstruction([=](Frame& frame) {
        to->forEachPiece(frame, frame.lanes[to->shape()], [&](const Piece& piece) {
            void* target = to->element(frame, piece.start);
            const void* tile = frame.read<std::byte>(value) + piece.firstLane * to->elementBytes();
            if (piece.table != nullptr) {
                kernels->scatter(target, {piece.table, true}, tile, piece.lanes);
            } else {
                kernels->write(target, piece.stride, tile, piece.lanes);
            }
        });
    });
}

}  // namespace anyfire::cpu
