#include "ops/random/engine.hpp"

#include <algorithm>
#include <mutex>
#include <random>
#include <utility>
#include <vector>

namespace anyfire::ops {
namespace {

constexpr int64_t lanes = RandomBits::pairDistance;

Array withInteger(afp_op op, const Array& array, uint64_t value) {
    return apply(op, array, integerConstant(static_cast<int64_t>(value), Dims(1), array.type()));
}

Array rotateLeft(const Array& word, int count) {
    return apply(AFP_OP_bit_or, withInteger(AFP_OP_shl, word, count),
                 withInteger(AFP_OP_shr, word, 32 - count));
}

/// Threefry2x32-16 (Salmon, Moraes, Dror and Shaw, 2011) of u64 counters, the first word low.
Array threefry(const Array& counters, uint64_t key) {
    static constexpr std::array rotations{13, 15, 26, 6, 17, 29, 16, 24};
    constexpr uint32_t parity = 0x1BD11BDA;
    const auto keyLow = static_cast<uint32_t>(key);
    const auto keyHigh = static_cast<uint32_t>(key >> 32);
    const std::array<uint32_t, 3> schedule{keyLow, keyHigh, parity ^ keyLow ^ keyHigh};

    Array low = cast(counters, u32);
    Array high = cast(withInteger(AFP_OP_shr, counters, 32), u32);
    const auto injectKey = [&](uint32_t step) {
        low = withInteger(AFP_OP_add, low, schedule[step % 3]);
        high = withInteger(AFP_OP_add, high, schedule[(step + 1) % 3] + step);
    };
    injectKey(0);
    for (uint32_t round = 0; round < 16; ++round) {
        low = apply(AFP_OP_add, low, high);
        high = apply(AFP_OP_bit_xor, rotateLeft(high, rotations[round % 8]), low);
        if (round % 4 == 3) {
            injectKey(round / 4 + 1);
        }
    }
    return apply(AFP_OP_bit_or, cast(low, u64), withInteger(AFP_OP_shl, cast(high, u64), 32));
}

/// Rounds up to whole pairs, and to whole blocks of 256 calls of eight bytes.
int64_t paddedCount(int64_t count) {
    constexpr int64_t unit = 8 * lanes;
    return (count + unit - 1) / unit * unit;
}

/// Each call's K values go to elements 256 apart, and its counter is the number of the first.
Array threefryColumn(int64_t count, Type type, uint64_t seed, uint64_t counter) {
    const auto perCall = static_cast<int64_t>(sizeof(uint64_t) / sizeOf(type));
    const Dims elements(lanes, perCall, count / (lanes * perCall));
    const Array firstElements = slice(position(elements), 1, {0, 1});
    const Array calls =
        dense(threefry(withInteger(AFP_OP_add, cast(firstElements, u64), counter), seed));
    const Dims byCall(perCall, lanes, elements[2]);
    const Array values =
        fromStorage({calls.storage().buffer, 0, byCall.denseStrides()}, byCall, type);
    return flat(reorder(values, {1, 0, 2, 3}));
}

af_random_engine_type checked(af_random_engine_type type) {
    if (type != AF_RANDOM_ENGINE_PHILOX && type != AF_RANDOM_ENGINE_THREEFRY &&
        type != AF_RANDOM_ENGINE_MERSENNE) {
        badArgument(AF_ERR_ARG, "type", type, "an af_random_engine_type: 100, 200 or 300");
    }
    return type;
}

}  // namespace

Array RandomBits::pick(afp_random_pick which) const {
    if (!column_) {
        return randomBits(dims_, type_, seed_, counter_, which);
    }
    Array index = position(dims_);
    if (which == AFP_PICK_FIRST) {
        index = withInteger(AFP_OP_bit_and, index, ~lanes);
    } else if (which == AFP_PICK_SECOND) {
        index = withInteger(AFP_OP_bit_or, index, lanes);
    }
    return gatherFlat(column_, index);
}

Array RandomBits::isSecond() const {
    return cast(withInteger(AFP_OP_bit_and, position(dims_), lanes), b8);
}

struct RandomEngine::Stream {
    std::mutex mutex;
    uint64_t seed = 0;
    uint64_t counter = 0;
    std::unique_ptr<std::mt19937_64> twister;  // made on first use
};

RandomEngine::RandomEngine(af_random_engine_type type, uint64_t seed)
    : type_(checked(type)), stream_(std::make_shared<Stream>()) {
    stream_->seed = seed;
}

void RandomEngine::setType(af_random_engine_type type) { type_ = checked(type); }

uint64_t RandomEngine::seed() const {
    const std::lock_guard lock(stream_->mutex);
    return stream_->seed;
}

void RandomEngine::setSeed(uint64_t seed) {
    const std::lock_guard lock(stream_->mutex);
    stream_->seed = seed;
    stream_->counter = 0;
    stream_->twister.reset();
}

RandomBits RandomEngine::draw(const Dims& dims, Type type) {
    const af_random_engine_type engine = type_;
    const int64_t padded = paddedCount(dims.elements());
    std::unique_lock lock(stream_->mutex);
    const uint64_t seed = stream_->seed;

    if (engine == AF_RANDOM_ENGINE_MERSENNE) {
        if (!stream_->twister) {
            stream_->twister = std::make_unique<std::mt19937_64>(seed);
        }
        std::vector<uint64_t> words(padded * sizeOf(type) / sizeof(uint64_t));
        std::generate(words.begin(), words.end(), std::ref(*stream_->twister));
        lock.unlock();
        return {dims, upload(words.data(), Dims(padded), type)};
    }

    const uint64_t counter = std::exchange(stream_->counter, stream_->counter + dims.elements());
    lock.unlock();
    if (engine == AF_RANDOM_ENGINE_THREEFRY) {
        return {dims, threefryColumn(padded, type, seed, counter)};
    }
    return {dims, type, seed, counter};
}

}  // namespace anyfire::ops
