#include "ops/checks.hpp"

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
    if (!array.isEmpty() && !array.dims().isLine()) {
        badArgument(AF_ERR_ARG, name, toString(array.dims()), "a vector");
    }
}

}  // namespace anyfire::ops
