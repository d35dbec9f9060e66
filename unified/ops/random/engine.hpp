// The raw output of the three random engines.
#pragma once

#include <memory>

#include "ops/primitives/primitives.hpp"

namespace anyfire::ops {

/// The bits drawn for one array. Elements e and e + 256 are a pair if e / 256 is even.
class RandomBits {
  public:
    static constexpr int64_t pairDistance = 256;

    /// Philox, which the plugins compute in place.
    RandomBits(const Dims& dims, Type type, uint64_t seed, uint64_t counter)
        : dims_(dims), type_(type), seed_(seed), counter_(counter) {}
    /// Another engine's values: a column that is long enough to hold whole pairs.
    RandomBits(const Dims& dims, Array column)
        : dims_(dims), type_(column.type()), column_(std::move(column)) {}

    /// For each element, its own bits or those of the first or second of its pair.
    Array pick(afp_random_pick which) const;
    /// b8: whether each element is the second of its pair.
    Array isSecond() const;

  private:
    Dims dims_;
    Type type_;
    uint64_t seed_ = 0;
    uint64_t counter_ = 0;
    Array column_;
};

/// A stream of random bits that threads may share. Copies draw from the same stream.
class RandomEngine {
  public:
    explicit RandomEngine(af_random_engine_type type = AF_RANDOM_ENGINE_DEFAULT, uint64_t seed = 0);
    RandomEngine(const RandomEngine& other) : type_(other.type()), stream_(other.stream_) {}
    RandomEngine& operator=(const RandomEngine&) = delete;

    af_random_engine_type type() const { return type_; }
    void setType(af_random_engine_type type);

    uint64_t seed() const;
    /// Starts the stream again.
    void setSeed(uint64_t seed);

    /// The stream's next values, as u8, u16, u32 or u64.
    RandomBits draw(const Dims& dims, Type type);

  private:
    struct Stream;

    std::atomic<af_random_engine_type> type_;
    std::shared_ptr<Stream> stream_;
};

}  // namespace anyfire::ops
