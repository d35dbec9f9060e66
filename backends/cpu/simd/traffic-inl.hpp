// Prefetches, and stores that go past the caches.
#if defined(ANYFIRE_CPU_TRAFFIC_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef ANYFIRE_CPU_TRAFFIC_INL
#undef ANYFIRE_CPU_TRAFFIC_INL
#else
#define ANYFIRE_CPU_TRAFFIC_INL
#endif

#include <algorithm>
#include <cstring>

#include "cpu/simd/lanes-inl.hpp"
#include "cpu/simd/prefetch.hpp"

HWY_BEFORE_NAMESPACE();
namespace anyfire::cpu::HWY_NAMESPACE {

/// The bytes from `target` to the start of a cache line.
inline size_t bytesBeforeLine(const void* target) {
    return -reinterpret_cast<uintptr_t>(target) % cacheLine;
}

/// Copies whole lines, to the start of one.
HWY_INLINE void streamLines(std::byte* to, const std::byte* from, size_t bytes) {
    const ScalableTag<uint8_t> d;
    for (size_t at = 0; at < bytes; at += Lanes(d)) {
        Stream(LoadU(d, reinterpret_cast<const uint8_t*>(from + at)), d,
               reinterpret_cast<uint8_t*>(to + at));
    }
}

/// Ends a copy of which `streamed` bytes of whole lines have gone already.
HWY_INLINE void streamRest(std::byte* to, const std::byte* from, size_t bytes, size_t streamed) {
    const size_t begin = std::min(bytes, bytesBeforeLine(to));
    const size_t end = begin + (bytes - begin) / cacheLine * cacheLine;
    streamLines(to + begin + streamed, from + begin + streamed, end - begin - streamed);
    if (begin > 0) {
        std::memcpy(to, from, begin);
    }
    if (end < bytes) {
        std::memcpy(to + end, from + end, bytes - end);
    }
}

}  // namespace anyfire::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
