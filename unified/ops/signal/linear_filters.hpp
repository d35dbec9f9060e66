// Causal filters down each column. The other dims hold batches, which broadcast.
#pragma once

#include "ops/primitives/array.hpp"

namespace anyfire::ops {

/// y[n] = b[0] x[n] + b[1] x[n - 1] + ...
Array fir(const Array& b, const Array& x);

/// a[0] y[n] + a[1] y[n - 1] + ... = fir(b, x)[n], where all three have one floating type.
Array iir(const Array& b, const Array& a, const Array& x);

}  // namespace anyfire::ops
