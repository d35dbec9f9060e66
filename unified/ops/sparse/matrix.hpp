#pragma once

#include "ops/primitives/array.hpp"

namespace anyfire::ops {

/// An immutable sparse matrix. Its three arrays are columns, and its indices are s32.
struct SparseMatrix {
    Dims dims;
    af_storage format = AF_STORAGE_CSR;
    Array values;
    Array rows;     // in CSR, where each row's values begin, and then where the last one's end
    Array columns;  // in CSC, likewise
};

}  // namespace anyfire::ops
