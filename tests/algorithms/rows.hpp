// Host references that work on one row along a dim at a time.
#pragma once

#include <cmath>
#include <numeric>

#include "tests/support/backends.hpp"
#include "tests/support/host_array.hpp"

namespace anyfire::test {

using Row = std::vector<double>;

inline Row rowAt(const Reals& array, int dim, Point point) {
    Row row;
    for (point[dim] = 0; point[dim] < array.dims[dim]; ++point[dim]) {
        row.push_back(array[point]);
    }
    return row;
}

/// Replaces each row with what `transform` makes of it, which is as long for all.
inline Reals mapRows(const Reals& array, int dim, const std::function<Row(Row)>& transform) {
    af::dim4 dims = array.dims;
    dims[dim] = dim_t(transform(rowAt(array, dim, {})).size());
    Reals result(dims);
    dims[dim] = 1;
    forEachPoint(dims, [&](Point point) {
        for (const double value : transform(rowAt(array, dim, point))) {
            result[point] = value;
            ++point[dim];
        }
    });
    return result;
}

inline Reals reduceRows(const Reals& array, int dim, const std::function<double(Row)>& reduce) {
    return mapRows(array, dim, [&](const Row& row) { return Row{reduce(row)}; });
}

inline double sumOf(const Row& row) { return std::accumulate(row.begin(), row.end(), 0.0); }

}  // namespace anyfire::test
