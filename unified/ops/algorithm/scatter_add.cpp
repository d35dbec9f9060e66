#include "ops/algorithm/scatter_add.hpp"

#include "ops/checks.hpp"
#include "ops/elementwise.hpp"
#include "ops/indexing.hpp"

namespace anyfire::ops {

Array addAt(const Array& base, const Dims& dims, const Picks& picks, const Array& values,
            const Array& valid) {
    if (isComplex(base.type())) {
        return makeComplex(addAt(real(base), dims, picks, real(values), valid),
                           addAt(imag(base), dims, picks, imag(values), valid));
    }
    // Any number of the terms may meet in one total, and a long f32 total drops them.
    constexpr int64_t fewTerms = 4096;
    int64_t mostPerTotal = 1;
    for (int dim = 0; dim < maxDims; ++dim) {
        const bool spreads = !picks[dim].index && picks[dim].step != 0;
        mostPerTotal *= spreads ? 1 : dims[dim];
    }
    Type type = computeType(base.type());
    if (type == f32 && mostPerTotal > fewTerms && base.device().hasF64()) {
        type = f64;
    }
    const Array totals = copy(cast(base, type));
    scatter(totals, dims, picks, cast(values, totals.type()), valid, AFP_SUM);
    return cast(totals, base.type());
}

Array scatterAdd(const Array& base, const Array& indices, const Array& values, int dim) {
    const Dims dims = base.dims().with(checkedDim(dim), indices.elements());
    requireOneLongDim("indices", indices);
    requirePositions(indices);
    if (!isComplex(base.type())) {
        requireOrdered("values", values);
    }
    requireStretchable(AF_ERR_SIZE, "values", values, dims);
    if (base.isEmpty() || indices.isEmpty()) {
        return base;
    }

    Picks picks;
    const Array places = layAlong(indices, dim);
    picks[dim].index = cast(places, indexType(base.dims(dim)));
    return addAt(base, dims, picks, cast(values, base.type()), isInRange(places, base.dims(dim)));
}

}  // namespace anyfire::ops
