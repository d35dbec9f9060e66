// The inner loop of a direct convolution.
#pragma once

#include <anyfire/plugin/base.h>

#include <array>

namespace anyfire::cpu {

struct Window {
    /// Dense. Its last tap meets a window's first element.
    const void* filter;
    std::array<int64_t, 3> extent;
    /// Of the samples, in elements.
    int64_t lineStride;
    int64_t planeStride;
};

/// How many elements past the last window may be read.
inline constexpr int64_t windowSumsSlack = 16;

/// Writes the weighted sums of `count` windows, which start at consecutive samples.
using WindowSums = void (*)(void* sums, const void* samples, const Window& window, int64_t count);

/// For f32 or f64.
WindowSums windowSums(afp_type type);

}  // namespace anyfire::cpu
