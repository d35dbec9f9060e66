#include "cpu/simd/window_sums.hpp"

#include <algorithm>

#include "cpu/simd/targets.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/simd/window_sums.cpp"
#include <hwy/foreach_target.h>

#include "cpu/simd/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace anyfire::cpu::HWY_NAMESPACE {
namespace {

/// Independent sums in flight: enough to keep two multiply-add units busy.
constexpr int64_t inFlight = 8;

template <int64_t vectors, class T>
HWY_INLINE void sumVectors(T* sums, const T* samples, const Window& window) {
    const ScalableTag<T> d;
    constexpr int64_t width = laneCount<ScalableTag<T>>;
    Vec<ScalableTag<T>> totals[vectors];
    for (auto& total : totals) {
        total = Zero(d);
    }
    const auto& extent = window.extent;
    const T* tap = static_cast<const T*>(window.filter) + extent[0] * extent[1] * extent[2];
    for (int64_t z = 0; z < extent[2]; ++z) {
        for (int64_t y = 0; y < extent[1]; ++y) {
            const T* line = samples + z * window.planeStride + y * window.lineStride;
            for (int64_t x = 0; x < extent[0]; ++x) {
                const auto weight = Set(d, *--tap);
#pragma GCC unroll 8
                for (int64_t at = 0; at < vectors; ++at) {
                    totals[at] = MulAdd(weight, LoadU(d, line + x + at * width), totals[at]);
                }
            }
        }
    }
#pragma GCC unroll 8
    for (int64_t at = 0; at < vectors; ++at) {
        StoreU(totals[at], d, sums + at * width);
    }
}

template <class T>
void sumWindows(void* untypedSums, const void* untypedSamples, const Window& window,
                int64_t count) {
    constexpr int64_t width = laneCount<ScalableTag<T>>;
    static_assert(width <= windowSumsSlack);
    auto* sums = static_cast<T*>(untypedSums);
    const auto* samples = static_cast<const T*>(untypedSamples);

    int64_t done = 0;
    for (; done + inFlight * width <= count; done += inFlight * width) {
        sumVectors<inFlight>(sums + done, samples + done, window);
    }
    for (; done < count; done += width) {
        T last[width];
        sumVectors<1>(last, samples + done, window);
        std::copy_n(last, std::min(width, count - done), sums + done);
    }
}

WindowSums findWindowSums(afp_type type) {
    return type == AFP_F64 ? sumWindows<double> : sumWindows<float>;
}

}  // namespace
}  // namespace anyfire::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace anyfire::cpu {

WindowSums windowSums(afp_type type) { return ANYFIRE_DISPATCH(findWindowSums)(type); }

}  // namespace anyfire::cpu
#endif
