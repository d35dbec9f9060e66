#include "ops/algorithm/sorting.hpp"

#include <cmath>
#include <utility>

#include "ops/algorithm/rows.hpp"
#include "ops/checks.hpp"
#include "ops/data.hpp"
#include "ops/elementwise.hpp"

namespace anyfire::ops {
namespace {

/// ArrayFire's limit.
constexpr int largestK = 256;

Array swapWithFirst(const Array& array, int dim) {
    std::array order{0, 1, 2, 3};
    std::swap(order[0], order[dim]);
    return dim == 0 ? array : reorder(array, order);
}

Found sortAlong(const Array& array, int dim, bool ascending, bool withPlaces) {
    requireOrdered("in", array);
    checkedDim(dim);
    const Sorted sorted = sortColumns(swapWithFirst(array, dim), !ascending, withPlaces);
    return {swapWithFirst(sorted.keys, dim),
            withPlaces ? swapWithFirst(sorted.positions, dim) : Array()};
}

/// The element of each row along dim 0 that a sort would put first.
Array leaders(const Array& rows, bool ascending) {
    Array extreme = reduce(ascending ? AFP_MIN : AFP_MAX, rows, 0);
    if (!isFloating(rows.type())) {
        return extreme;
    }
    const Reduction nanLeads = ascending ? Reduction::allTrue : Reduction::anyTrue;
    return choose(reduce(nanLeads, isNaN(rows), 0), NAN, extreme);
}

/// Places in each column, in order, among which its first k lie: those of the k blocks with the
/// best leaders, and those after the last whole block.
Array candidatePlaces(const Array& columns, int k, int64_t blockLength, bool ascending) {
    const int64_t blockCount = columns.dims(0) / blockLength;
    const int64_t columnCount = columns.dims(1);
    const Array blocks = reshape(slice(columns, 0, {0, blockCount * blockLength}),
                                 Dims(blockLength, blockCount, columnCount));
    const Array blockLeaders = reshape(leaders(blocks, ascending), Dims(blockCount, columnCount));
    const Array best = slice(sortWithPlaces(blockLeaders, 0, ascending).places, 0, {0, k});
    const Array chosen =
        join(0, sort(best, 0), integerConstant(blockCount, Dims(1, columnCount), u32));

    const Array candidate = placesAlong(0, k * blockLength + columns.dims(0) % blockLength);
    const auto length = static_cast<double>(blockLength);
    return takeAlong(chosen, 0, candidate / length) * length + candidate % length;
}

Found firstOfSorted(const Array& columns, int k, bool ascending) {
    const Found sorted = sortWithPlaces(columns, 0, ascending);
    return {slice(sorted.values, 0, {0, k}), slice(sorted.places, 0, {0, k})};
}

/// Long columns are read once, and only about sqrt(k * length) of their elements are sorted.
Found firstOfColumns(const Array& columns, int k, bool ascending) {
    constexpr int64_t shortestUsefulBlock = 6;
    const auto blockLength =
        static_cast<int64_t>(std::sqrt(static_cast<double>(columns.dims(0)) / k));
    if (blockLength < shortestUsefulBlock) {
        return firstOfSorted(columns, k, ascending);
    }
    const Array places = evaluate(candidatePlaces(evaluate(columns), k, blockLength, ascending));
    const Found first = firstOfSorted(takeAlong(columns, 0, places), k, ascending);
    return {first.values, takeAlong(places, 0, first.places)};
}

}  // namespace

Array sort(const Array& array, int dim, bool ascending) {
    return sortAlong(array, dim, ascending, false).values;
}

Found sortWithPlaces(const Array& array, int dim, bool ascending) {
    return sortAlong(array, dim, ascending, true);
}

Keyed sortByKey(const Array& keys, const Array& values, int dim, bool ascending) {
    requireShape(AF_ERR_SIZE, "values", values, keys.dims());
    requireOrdered("keys", keys);
    const Found sorted = sortWithPlaces(keys, dim, ascending);
    return {sorted.values, takeAlong(values, dim, sorted.places)};
}

Found topK(const Array& array, int k, int dim, af_topk_function order) {
    requireElements(AF_ERR_ARG, "in", array);
    requireOrdered("in", array);
    const int direction = order & ~AF_TOPK_STABLE;
    if (direction != AF_TOPK_DEFAULT && direction != AF_TOPK_MIN && direction != AF_TOPK_MAX) {
        badArgument(AF_ERR_ARG, "order", order, "an af_topk_function");
    }
    if (dim == -1) {
        dim = 0;
        while (array.elements() > 1 && array.dims(dim) == 1) {
            ++dim;
        }
    }
    requireInRange("k", k, 1, std::min<int64_t>(largestK, array.dims(checkedDim(dim))));
    if (dim != 0) {
        badArgument(AF_ERR_NOT_SUPPORTED, "dim", dim, "0; reorder the array first");
    }
    if (array.dims(0) > UINT32_MAX) {
        badArgument(AF_ERR_SIZE, "in", toString(array.dims()), "columns that a u32 can index");
    }

    const Array columns = reshape(array, Dims(array.dims(0), array.dims().elements(1, maxDims)));
    const Found first = firstOfColumns(columns, k, direction == AF_TOPK_MIN);
    const Dims dims = array.dims().with(0, k);
    return {evaluate(reshape(first.values, dims)), evaluate(reshape(first.places, dims))};
}

}  // namespace anyfire::ops
