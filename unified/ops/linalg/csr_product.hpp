#pragma once

#include "ops/primitives/array.hpp"

namespace anyfire::ops {

/// The three arrays of a CSR matrix, with valid s32 indices, and its shape.
struct CsrParts {
    Dims dims;
    Array values;
    Array rowStarts;
    Array columnIndices;
};

/// option(sparse) times `right`, from the plugin's library; null if it has none that takes this.
/// The caller has checked types and shapes.
Array libraryCsrProduct(const CsrParts& sparse, af_mat_prop option, const Array& right);

}  // namespace anyfire::ops
