#include "cpu/program/transfers.hpp"

#include <cstring>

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
            if (piece.table != nullptr) {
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
          mostSteps_(std::min<int64_t>(along_.count, readBytes / from_.elementBytes())),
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
            movers_.transpose(
                frame.at<void>(panel_), static_cast<int64_t>(stepBytes_ / from_.elementBytes()),
                from_.element(frame, number), laneStride_, lanes, static_cast<size_t>(held.steps));
        }
        const auto step = static_cast<size_t>(number - held.first);
        frame.values[result_] = frame.at<void>(panel_ + step * stepBytes_);
    }

  private:
    static constexpr size_t readBytes = 256;

    struct Held {
        int64_t first;
        int64_t steps;
        size_t lanes;
    };
    static_assert(sizeof(Held) <= FrameLayout::tagBytes);

    const Addressing& from_;
    const Movers& movers_;
    int result_;
    Loop along_;
    int64_t rotation_;
    int64_t laneStride_;
    int64_t mostSteps_;
    size_t stepBytes_;
    size_t tag_;
    size_t panel_;
};

}  // namespace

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
