#include "ops/linalg/csr_product.hpp"

#include <algorithm>

#include "ops/linalg/math_table.hpp"

namespace anyfire::ops {

Array libraryCsrProduct(const CsrParts& sparse, af_mat_prop option, const Array& right) {
    const afp_transposition transposition = transpositionOf("opt_lhs", option, right.type());
    const int64_t longest = std::max({sparse.dims[0], sparse.dims[1], right.dims(1)});
    if (slotOf(right.device(), &afp_math::csr_product) == nullptr || sparse.values.isEmpty() ||
        right.isEmpty() || longest > maxLibrarySize) {
        return {};
    }
    const Array values = dense(sparse.values);
    const Array rowStarts = dense(sparse.rowStarts);
    const Array columnIndices = dense(sparse.columnIndices);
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
