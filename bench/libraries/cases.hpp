// What a backend's program supplies: the same work as AnyFire's, by direct calls into its
// libraries.
#pragma once

#include <arrayfire.h>

#include <functional>

namespace anyfire::bench {

/// One call, with its handles, plan, workspace and output made beforehand.
using Call = std::function<void()>;

/// A square f32 matrix, and room for what a factorisation gives. Each call starts by copying
/// `matrix` to `factors`, as AnyFire's functions leave their input alone.
struct Problem {
    int order;
    const float* matrix;
    float* factors;
    int* pivots;
    /// A right-hand side, which is copied to `column` and solved there.
    const float* right;
    /// Takes the solution, tau or the singular values.
    float* column;
    float* u;
    float* vt;
};

/// product = op(left) right + beta product, all square.
struct Product {
    int order;
    const float* left;
    bool isLeftTransposed;
    const float* right;
    float beta;
    float* product;
};

/// A square CSR matrix times a column.
struct SparseProduct {
    int order;
    int valueCount;
    float* values;
    int* rowStarts;
    int* columnIndices;
    float* right;
    float* product;
};

struct Direct {
    af::Backend backend;
    /// The side of the largest matrices.
    int largest;
    /// Waits for all of the device's work.
    void (*finish)();
    Call (*gemm)(const Product&);
    Call (*lu)(const Problem&);
    Call (*solve)(const Problem&);
    /// Of the upper half. It reads back the library's verdict, which af::cholesky returns.
    Call (*cholesky)(const Problem&);
    Call (*qr)(const Problem&);
    Call (*svd)(const Problem&);
    /// Of a square of c32.
    Call (*fft2)(void* signal, void* spectrum, int side);
    /// Null where AnyFire uses no library.
    Call (*csrProduct)(const SparseProduct&);
};

int run(int argc, char** argv, const Direct& direct);

}  // namespace anyfire::bench
