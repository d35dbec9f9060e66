#pragma once

#include "ops/sparse/matrix.hpp"

namespace anyfire::ops {

/// option(sparse) times `right`, from the plugin's library; null if it has none that takes this.
/// The caller has checked types and shapes, and that neither is empty.
Array libraryProduct(const SparseMatrix& sparse, af_mat_prop option, const Array& right);

}  // namespace anyfire::ops
