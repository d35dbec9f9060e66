// Philox4x32-10, many calls at a time.
#pragma once

#include <cstddef>
#include <cstdint>

namespace anyfire::cpu {

/// A program's random values come in blocks of this many calls.
inline constexpr size_t philoxCalls = 256;
inline constexpr size_t philoxBlockBytes = 16 * philoxCalls;

struct PhiloxKernels {
    /// Makes the calls whose counters run from `first`. Value j of call i goes to element
    /// j * philoxCalls + i of the block.
    void (*block)(void* block, uint64_t key, uint64_t first, size_t valueBytes);
    /// Makes up to philoxCalls calls with any counters. Word j of call i goes to
    /// words[j * philoxCalls + i]. All philoxCalls counters must be readable.
    void (*calls)(uint32_t* words, uint64_t key, const uint64_t* counters, size_t count);
};

const PhiloxKernels& philoxKernels();

}  // namespace anyfire::cpu
