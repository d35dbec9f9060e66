#include "ops/sparse/library_product.hpp"

#include <algorithm>

#include "ops/linalg/math_table.hpp"

namespace anyfire::ops {

Array libraryProduct(const SparseMatrix& sparse, af_mat_prop option, const Array& right) {
    const afp_transposition transposition = transpositionOf("opt_lhs", option, right.type());
    const int64_t longest = std::max({sparse.dims[0], sparse.dims[1], right.dims(1)});
    if (sparse.format != AF_STORAGE_CSR || longest > maxLibrarySize ||
        slotOf(right.device(), &afp_math::csr_product) == nullptr) {
        return {};
    }
    const Array values = dense(sparse.values);
    const Array rowStarts = dense(sparse.rows);
    const Array columnIndices = dense(sparse.columns);
    const Array factor = dense(right);
    const int64_t rows = sparse.dims[transposition == AFP_PLAIN ? 0 : 1];
    const Array product = allocate(Dims(rows, right.dims(1)), right.type());

    const afp_csr_product request{
        sparse.dims[0],    sparse.dims[1],       values.elements(),        transposition,
        pointerAt(values), pointerAt(rowStarts), pointerAt(columnIndices), matrixAt(factor),
        matrixAt(product)};
    return tryLibrary(right.device(), &afp_math::csr_product, &request) ? product : Array();
}

}  // namespace anyfire::ops
