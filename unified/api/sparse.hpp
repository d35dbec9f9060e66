// What the arithmetic and matrix products hand over when an operand is sparse.
#pragma once

#include "api/handles.hpp"

namespace anyfire::api {

/// For add, sub, mul and div. A sum with a dense array is dense; any other result is sparse.
void sparseArithmetic(af_array* out, afp_op op, af_array lhs, af_array rhs);

/// `lhs` is sparse, and `rhs` dense.
ops::Array sparseProduct(af_array lhs, af_array rhs, af_mat_prop optLhs, af_mat_prop optRhs);

}  // namespace anyfire::api
