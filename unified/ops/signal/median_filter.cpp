#include "ops/signal/median_filter.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "ops/algorithm/range_select.hpp"
#include "ops/algorithm/rows.hpp"
#include "ops/algorithm/sorting.hpp"
#include "ops/checks.hpp"
#include "ops/data.hpp"
#include "ops/elementwise.hpp"

namespace anyfire::ops {
namespace {

/// A network for more than 5x5 values no longer fits one program.
constexpr int64_t largestNetwork = 25;

/// Larger windows are sorted a part at a time, to bound the memory they take.
constexpr int64_t elementsPerSort = int64_t{1} << 24;

/// The places that a dim padded for `window` reads, bouncing between its two ends.
Array mirroredPlaces(int dim, int64_t length, int64_t window) {
    const int64_t before = window / 2;
    const auto period = static_cast<double>(std::max<int64_t>(2 * (length - 1), 1));
    const Array place = placesAlong(dim, length + window - 1) - static_cast<double>(before);
    const Array phase = maxOf(place, -place) % period;
    return minOf(phase, period - phase);
}

Array padded(const Array& array, int64_t rows, int64_t columns, af_border_type edge) {
    if (edge == AF_PAD_ZERO) {
        return pad(array, Dims(rows / 2, columns / 2, 0, 0),
                   Dims((rows - 1) / 2, (columns - 1) / 2, 0, 0));
    }
    Picks picks;
    picks[0].index = mirroredPlaces(0, array.dims(0), rows);
    picks[1].index = mirroredPlaces(1, array.dims(1), columns);
    const Dims dims(picks[0].index.elements(), picks[1].index.elements(), array.dims(2),
                    array.dims(3));
    requireValid(dims);
    return gather(array, dims, picks);
}

/// Swaps floats with integers that are ordered as a sort orders them. It is its own inverse.
Array flipNegatives(const Array& bits) {
    const bool wide = bits.type() == s64;
    const Array magnitude = integerConstant(wide ? INT64_MAX : INT32_MAX, Dims(1), bits.type());
    return select(bits < 0, bits ^ magnitude, bits);
}

/// Integers on which min and max rank NaN on top, rather than skipping it.
Array toRanks(const Array& array) {
    if (!isFloating(array.type())) {
        return array;
    }
    const Array wide = widened(array);
    return flipNegatives(bitcast(choose(isNaN(wide), NAN, wide), wide.type() == f64 ? s64 : s32));
}

/// The median, from the ranks of the two middle values. Between two integers it is truncated.
Array between(const Array& lower, const Array& upper, Type type) {
    const auto valueOf = [&](const Array& rank) {
        return isFloating(type) ? bitcast(flipNegatives(rank), computeType(type)) : rank;
    };
    if (lower.node() == upper.node()) {
        return cast(valueOf(lower), type);
    }
    if (isFloating(type)) {
        return cast(valueOf(lower) * 0.5 + valueOf(upper) * 0.5, type);
    }
    return cast((cast(lower, s64) + cast(upper, s64)) / 2, type);
}

/// Batcher's odd-even merge sort, element by element. Outputs that go unread cost nothing.
void sortByNetwork(std::vector<Array>& terms) {
    const size_t count = terms.size();
    for (size_t run = 1; run < count; run *= 2) {
        for (size_t gap = run; gap > 0; gap /= 2) {
            for (size_t low = gap % run; low + gap < count; ++low) {
                const size_t high = low + gap;
                const bool isLowHalf = (low - gap % run) / gap % 2 == 0;
                if (isLowHalf && low / (2 * run) == high / (2 * run)) {
                    const Array least = minOf(terms[low], terms[high]);
                    terms[high] = maxOf(terms[low], terms[high]);
                    terms[low] = least;
                }
            }
        }
    }
}

/// One program, which stores nothing but the result.
Array filterByNetwork(const Array& ranks, const Dims& window, const Array& original) {
    std::vector<Array> terms;
    Ranges ranges = whole(original.dims());
    for (ranges[1].begin = 0; ranges[1].begin < window[1]; ++ranges[1].begin) {
        for (ranges[0].begin = 0; ranges[0].begin < window[0]; ++ranges[0].begin) {
            terms.push_back(slice(ranks, ranges));
        }
    }
    sortByNetwork(terms);
    return between(terms[(terms.size() - 1) / 2], terms[terms.size() / 2], original.type());
}

/// In dense order, a window starts at each element. Those that straddle an edge are dropped.
Array filterBySorting(const Array& ranks, const Dims& window, const Array& original) {
    const int64_t size = window.elements();
    const Strides strides{1, ranks.dims(0), 1, 0};
    const int64_t windowCount = ranks.elements() - (window[1] - 1) * strides[1] - (window[0] - 1);
    const int64_t windowsPerSort = std::max<int64_t>(elementsPerSort / size, 1);
    const Array medians = allocate(Dims(1, ranks.elements()), original.type());
    for (int64_t first = 0; first < windowCount; first += windowsPerSort) {
        const int64_t count = std::min(windowsPerSort, windowCount - first);
        const auto layout = graph::Layout::strided(window.with(2, count), strides, first);
        const Array sorted = sort(view(ranks, Dims(size, count), layout), 0);
        const Array upper = slice(sorted, 0, {size / 2, 1});
        const Array lower = size % 2 == 1 ? upper : slice(sorted, 0, {size / 2 - 1, 1});
        Ranges part = whole(medians.dims());
        part[1] = {first, count};
        write(storedSlice(medians, part), between(lower, upper, original.type()));
    }
    return slice(reshape(medians, ranks.dims()), whole(original.dims()));
}

/// For windows of one column. Its time does not grow with their length.
Array filterBySelecting(const Array& ranks, const Dims& window, const Array& original) {
    const int64_t size = window.elements();
    const Array starts = flat(slice(position(ranks.dims()), whole(original.dims())));
    const int64_t middleCount = size % 2 == 1 ? 1 : 2;
    const int64_t lowerMiddle = (size - 1) / 2;
    const Array middles = selectInRanges(
        ranks, starts, size, placesAlong(1, middleCount) + static_cast<double>(lowerMiddle));
    const Array lower = slice(middles, 1, {0, 1});
    const Array upper = middleCount == 1 ? lower : slice(middles, 1, {1, 1});
    return reshape(between(lower, upper, original.type()), original.dims());
}

bool isQuickerToSelect(const Array& array, const Dims& window) {
    constexpr int64_t longestSorted = 64;
    // A GPU sorts this many values in the time that selecting spends on launches.
    constexpr int64_t mostSortedOnGpu = int64_t{1} << 26;
    const bool isCpu = array.device().backend() == AF_BACKEND_CPU;
    return window[1] == 1 && window[0] > longestSorted &&
           (isCpu || array.elements() > mostSortedOnGpu / window[0]);
}

}  // namespace

Array medianFilter(const Array& array, int64_t rows, int64_t columns, af_border_type edge) {
    requireInRange("length", rows, 1, INT32_MAX);
    requireInRange("width", columns, 1, INT32_MAX);
    requireInRange("edge", edge, AF_PAD_ZERO, AF_PAD_SYM);
    requireElements(AF_ERR_SIZE, "in", array);
    if (isComplex(array.type()) || array.type() == s64 || array.type() == u64) {
        badArgument(AF_ERR_TYPE, "in", nameOf(array.type()),
                    "a real floating type, or integers of up to 32 bits");
    }
    if (rows * columns == 1) {
        return array;
    }

    const Array ranks = dense(toRanks(padded(array, rows, columns, edge)));
    const Dims window(rows, columns);
    if (window.elements() <= largestNetwork) {
        return evaluate(filterByNetwork(ranks, window, array));
    }
    const auto filter = isQuickerToSelect(array, window) ? filterBySelecting : filterBySorting;
    return evaluate(filter(ranks, window, array));
}

}  // namespace anyfire::ops
