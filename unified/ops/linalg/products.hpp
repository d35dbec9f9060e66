// Products of dense matrices and vectors.
#pragma once

#include "ops/primitives/primitives.hpp"

namespace anyfire::ops {

/// A real or complex host number.
struct Factor {
    double real = 0;
    double imag = 0;

    bool isZero() const { return real == 0 && imag == 0; }
};

struct ProductOptions {
    af_mat_prop left = AF_MAT_NONE;
    af_mat_prop right = AF_MAT_NONE;
    Factor alpha{1};
    Factor beta;
};

/// The type of a product of two matrices of this type: f32 for s8. Fails if there is none.
Type productType(Type type);

/// At once: alpha * left * right, with batches broadcast.
Array matmul(const Array& left, const Array& right, const ProductOptions& options = {});

/// Replaces the stored `target` with that plus beta * target, for all who share its buffer. It is
/// not read if beta is 0, and neither factor may read it.
void matmulInto(const Array& target, const Array& left, const Array& right,
                const ProductOptions& options);

/// Of two columns. It is lazy, so it shares a pass with the work around it.
Array dot(const Array& left, const Array& right, af_mat_prop leftOption, af_mat_prop rightOption);

}  // namespace anyfire::ops
