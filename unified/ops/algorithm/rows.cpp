#include "ops/algorithm/rows.hpp"

#include "ops/elementwise.hpp"
#include "ops/indexing.hpp"

namespace anyfire::ops {

int checkedDim(int64_t dim, std::string_view name) {
    requireInRange(name, dim, 0, maxDims - 1);
    return static_cast<int>(dim);
}

void requireOrdered(std::string_view name, const Array& array) {
    if (isComplex(array.type())) {
        badArgument(AF_ERR_TYPE, name, nameOf(array.type()), "a real type");
    }
}

void requireElements(af_err code, std::string_view name, const Array& array) {
    if (array.isEmpty()) {
        badArgument(code, name, text("an empty array ({})", toString(array.dims())),
                    "at least one element");
    }
}

void requireShape(af_err code, std::string_view name, const Array& array, const Dims& wanted) {
    if (array.dims() != wanted) {
        badArgument(code, name, toString(array.dims()), toString(wanted));
    }
}

void requireStretchable(af_err code, std::string_view name, const Array& array,
                        const Dims& wanted) {
    for (int dim = 0; dim < maxDims; ++dim) {
        if (array.dims(dim) != 1 && array.dims(dim) != wanted[dim]) {
            badArgument(code, name, toString(array.dims()),
                        text("{}, or 1 for any of those", toString(wanted)));
        }
    }
}

void requireOneLongDim(std::string_view name, const Array& array) {
    if (!array.isEmpty() && !isLine(array.dims())) {
        badArgument(AF_ERR_ARG, name, toString(array.dims()), "a vector");
    }
}

int64_t rowLength(const Dims& dims, DimSpan along) {
    return dims.elements(along.first, along.last);
}

Dims withoutRows(Dims dims, DimSpan along) {
    for (int dim = along.first; dim < along.last; ++dim) {
        dims[dim] = 1;
    }
    return dims;
}

Array asRows(const Array& array, DimSpan along) {
    const Dims& dims = array.dims();
    return reshape(array, Dims(dims.elements(0, along.first), rowLength(dims, along),
                               dims.elements(along.last, maxDims)));
}

Array layAlong(const Array& vector, int dim) {
    return reshape(vector, Dims(1).with(dim, vector.elements()));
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
