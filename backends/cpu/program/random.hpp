// Instructions for AFP_RANDOM.
#pragma once

#include "cpu/program/addressing.hpp"

namespace anyfire::cpu {

struct RandomRequest {
    int result;
    size_t elementBytes;
    afp_random_pick pick;
    int key;
    int counter;
};

/// Holds the latest block of calls, for values that draw on the same stream.
struct RandomCache {
    explicit RandomCache(FrameLayout& layout);

    size_t tag;
    size_t block;
};

/// For long runs of consecutive numbers. It makes whole blocks, and so uses every word of a call.
InstructionPointer makeDenseRandom(const RandomRequest& request, const Addressing* numbers,
                                   const RandomCache& cache);

/// For any numbers, in an s64 register. It makes one call for each lane.
InstructionPointer makeScatteredRandom(const RandomRequest& request, int numbers, Shape shape);

}  // namespace anyfire::cpu
