// What a backend's program supplies: the same work as AnyFire's, by direct calls into its
// libraries.
#pragma once

#include <arrayfire.h>

#include <functional>
#include <vector>

namespace anyfire::bench {

/// One call, with its handles, plan, workspace and output made beforehand.
using Call = std::function<void()>;

struct Direct {
    af::Backend backend;
    /// Waits for all of the device's work.
    void (*finish)();
    /// Of square f32 matrices.
    Call (*matmul)(const float* left, const float* right, float* product, int order);
    /// Copies the matrix first, as af::lu leaves its input alone.
    Call (*lu)(const float* matrix, float* factors, int* pivots, int order);
    /// Of a square of c32.
    Call (*fft2)(void* signal, void* spectrum, int side);
    std::vector<int> sizes;
};

int run(int argc, char** argv, const Direct& direct);

}  // namespace anyfire::bench
