#include "ops/algorithm/differences.hpp"

#include <algorithm>

#include "ops/algorithm/rows.hpp"
#include "ops/checks.hpp"
#include "ops/elementwise.hpp"

namespace anyfire::ops {
namespace {

/// Slices only the source, so that no intermediate difference is stored.
Array differenceOver(const Array& array, int dim, int order, const Range& range) {
    if (order == 0) {
        return cast(slice(array, dim, range), array.type() == f16 ? f32 : array.type());
    }
    return differenceOver(array, dim, order - 1, {range.begin + 1, range.count}) -
           differenceOver(array, dim, order - 1, range);
}

}  // namespace

Array difference(const Array& array, int dim, int order) {
    const int64_t count = std::max<int64_t>(array.dims(checkedDim(dim)) - order, 0);
    if (count == 0) {
        return allocate(array.dims().with(dim, 0), array.type());
    }
    return cast(differenceOver(array, dim, order, {0, count}), array.type());
}

Array gradient(const Array& array, int dim) {
    requireElements(AF_ERR_SIZE, "in", array);
    if (!isFloating(array.type())) {
        badArgument(AF_ERR_TYPE, "in", nameOf(array.type()), "a floating type");
    }
    const Array place = placesAlong(dim, array.dims(dim));
    const Array isFirst = place == 0;
    const Array isLast = place == static_cast<double>(array.dims(dim) - 1);
    Strides backwards{};
    backwards[dim] = -1;
    const Array rise = select(isLast, array, shift(array, backwards)) -
                       select(isFirst, array, preceding(array, dim));
    return select(logicalOr(isFirst, isLast), rise, rise * 0.5);
}

}  // namespace anyfire::ops
