#pragma once

#include <cstddef>

namespace anyfire::cpu {

inline constexpr size_t cacheLine = 64;

/// Starts bringing memory to L2, where more fetches can be under way than to L1. It never faults.
[[gnu::always_inline]] inline void prefetch(const std::byte* start, size_t bytes) {
    for (size_t at = 0; at < bytes; at += cacheLine) {
        __builtin_prefetch(start + at, 0, 2);
    }
}

}  // namespace anyfire::cpu
