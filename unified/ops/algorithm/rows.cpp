#include "ops/algorithm/rows.hpp"

#include "ops/elementwise.hpp"

namespace anyfire::ops {

int64_t rowLength(const Dims& dims, DimSpan along) {
    return dims.elements(along.first, along.last);
}

Array asRows(const Array& array, DimSpan along) {
    const Dims& dims = array.dims();
    return reshape(array, Dims(dims.elements(0, along.first), rowLength(dims, along),
                               dims.elements(along.last, maxDims)));
}

Array placesAlong(int dim, int64_t length) { return position(Dims(1).with(dim, length)); }

Array preceding(const Array& array, int dim) {
    Strides amounts{};
    amounts[dim] = 1;
    return shift(array, amounts);
}

Array takeAlong(const Array& array, int dim, const Array& places) {
    Picks picks;
    picks[dim].index = places;
    return gather(array, array.dims().with(dim, places.dims(dim)), picks);
}

Array runStarts(const Array& keys, int dim) {
    return logicalOr(placesAlong(dim, keys.dims(dim)) == 0, keys != preceding(keys, dim));
}

}  // namespace anyfire::ops
