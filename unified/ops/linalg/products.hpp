// Products of dense matrices and vectors.
#pragma once

#include "ops/host_number.hpp"
#include "ops/primitives/primitives.hpp"

namespace anyfire::ops {

struct ProductOptions {
    af_mat_prop left = AF_MAT_NONE;
    af_mat_prop right = AF_MAT_NONE;
    HostNumber alpha{1};
    HostNumber beta;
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
