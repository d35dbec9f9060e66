#include "cpu/program/random.hpp"

#include <bit>
#include <cstring>

#include "cpu/simd/philox.hpp"

namespace anyfire::cpu {
namespace {

/// Where a number's value comes from.
struct Origin {
    uint64_t blockCounter;
    size_t call;
    size_t value;
};

Origin originOf(const RandomRequest& request, const Frame& frame, int64_t number) {
    const uint64_t blockValues = philoxBlockBytes >> std::countr_zero(request.elementBytes);
    const uint64_t within = static_cast<uint64_t>(number) & (blockValues - 1);
    size_t value = within / philoxCalls;
    if (request.pick != AFP_PICK_OWN) {
        value = request.pick == AFP_PICK_FIRST ? value & ~size_t{1} : value | 1;
    }
    return {*frame.read<uint64_t>(request.counter) + static_cast<uint64_t>(number) - within,
            within % philoxCalls, value};
}

class DenseRandom final : public Instruction {
  public:
    DenseRandom(const RandomRequest& request, const Addressing* numbers, const RandomCache& cache)
        : request_(request), numbers_(*numbers), cache_(cache), philox_(philoxKernels()) {}

    void run(Frame& frame) const override {
        auto* tile = static_cast<std::byte*>(frame.define(request_.result));
        numbers_.forEachPiece(frame, frame.lanes[numbers_.shape()], [&](const Piece& piece) {
            for (size_t done = 0; done < piece.lanes;) {
                done += draw(frame, tile + (piece.firstLane + done) * request_.elementBytes,
                             piece.start + static_cast<int64_t>(done), piece.lanes - done);
            }
        });
    }

  private:
    struct Held {
        uint64_t blockCounter;
        bool valid;
    };

    /// Writes the values from `number` on that lie together in one block, and says how many.
    size_t draw(Frame& frame, std::byte* to, int64_t number, size_t wanted) const {
        const size_t bytes = request_.elementBytes;
        const Origin origin = originOf(request_, frame, number);
        const uint64_t key = *frame.read<uint64_t>(request_.key);
        if (request_.pick == AFP_PICK_OWN && origin.call == 0 && origin.value == 0 &&
            wanted * bytes >= philoxBlockBytes) {
            philox_.block(to, key, origin.blockCounter, bytes);
            return philoxBlockBytes / bytes;
        }
        auto* block = frame.at<std::byte>(cache_.block);
        Held& held = *frame.at<Held>(cache_.tag);
        if (!held.valid || held.blockCounter != origin.blockCounter) {
            philox_.block(block, key, origin.blockCounter, bytes);
            held = {origin.blockCounter, true};
        }
        const size_t lanes = std::min(wanted, philoxCalls - origin.call);
        std::memcpy(to, block + (origin.value * philoxCalls + origin.call) * bytes, lanes * bytes);
        return lanes;
    }

    RandomRequest request_;
    const Addressing& numbers_;
    RandomCache cache_;
    const PhiloxKernels& philox_;
};

void drawScattered(const RandomRequest& request, const Frame& frame, std::byte* to,
                   const int64_t* numbers, size_t lanes) {
    uint64_t counters[philoxCalls] = {};
    size_t values[philoxCalls];
    for (size_t lane = 0; lane < lanes; ++lane) {
        const Origin origin = originOf(request, frame, numbers[lane]);
        counters[lane] = origin.blockCounter + origin.call;
        values[lane] = origin.value;
    }
    uint32_t words[4][philoxCalls];
    philoxKernels().calls(words[0], *frame.read<uint64_t>(request.key), counters, lanes);

    static_assert(std::endian::native == std::endian::little);
    const size_t bytes = request.elementBytes;
    for (size_t lane = 0; lane < lanes; ++lane) {
        const uint32_t call[] = {words[0][lane], words[1][lane], words[2][lane], words[3][lane]};
        const auto* value = reinterpret_cast<const std::byte*>(call) + values[lane] * bytes;
        std::memcpy(to + lane * bytes, value, bytes);
    }
}

}  // namespace

RandomCache::RandomCache(FrameLayout& layout)
    : tag(layout.reserveTag()), block(layout.reserve(philoxBlockBytes)) {}

InstructionPointer makeDenseRandom(const RandomRequest& request, const Addressing* numbers,
                                   const RandomCache& cache) {
    return std::make_unique<DenseRandom>(request, numbers, cache);
}

InstructionPointer makeScatteredRandom(const RandomRequest& request, int numbers, Shape shape) {
    return makeInstruction([=](Frame& frame) {
        auto* tile = static_cast<std::byte*>(frame.define(request.result));
        const size_t lanes = frame.lanes[shape];
        for (size_t first = 0; first < lanes; first += philoxCalls) {
            drawScattered(request, frame, tile + first * request.elementBytes,
                          frame.read<int64_t>(numbers) + first,
                          std::min(philoxCalls, lanes - first));
        }
    });
}

}  // namespace anyfire::cpu
