// Scans, differences, sorts and sets.
#include <af/algorithm.h>

#include "api/handles.hpp"
#include "ops/algorithm/differences.hpp"
#include "ops/algorithm/sets.hpp"
#include "ops/algorithm/sorting.hpp"
#include "ops/checks.hpp"

using namespace anyfire;
using namespace anyfire::api;

af_err af_accum(af_array* out, af_array in, int dim) {
    return guard(__func__,
                 [&] { give(out, ops::runningTotal(AF_BINARY_ADD, borrow(in, "in"), dim, true)); });
}

af_err af_scan(af_array* out, af_array in, int dim, af_binary_op op, bool inclusive) {
    return guard(__func__,
                 [&] { give(out, ops::runningTotal(op, borrow(in, "in"), dim, inclusive)); });
}

af_err af_scan_by_key(af_array* out, af_array keys, af_array in, int dim, af_binary_op op,
                      bool inclusive) {
    return guard(__func__, [&] {
        give(out, ops::runningTotal(op, borrow(in, "in"), dim, inclusive, borrow(keys, "keys")));
    });
}

af_err af_diff1(af_array* out, af_array in, int dim) {
    return guard(__func__, [&] { give(out, ops::difference(borrow(in, "in"), dim, 1)); });
}

af_err af_diff2(af_array* out, af_array in, int dim) {
    return guard(__func__, [&] { give(out, ops::difference(borrow(in, "in"), dim, 2)); });
}

af_err af_where(af_array* idx, af_array in) {
    return guard(__func__, [&] { give(idx, ops::where(borrow(in, "in"))); });
}

af_err af_sort(af_array* out, af_array in, unsigned dim, bool ascending) {
    return guard(__func__,
                 [&] { give(out, ops::sort(borrow(in, "in"), ops::checkedDim(dim), ascending)); });
}

af_err af_sort_index(af_array* out, af_array* idx, af_array in, unsigned dim, bool ascending) {
    return guard(__func__, [&] {
        const ops::Found sorted =
            ops::sortWithPlaces(borrow(in, "in"), ops::checkedDim(dim), ascending);
        give({{out, sorted.values}, {idx, sorted.places}});
    });
}

af_err af_sort_by_key(af_array* keys_out, af_array* vals_out, af_array keys, af_array vals,
                      unsigned dim, bool ascending) {
    return guard(__func__, [&] {
        const ops::Keyed sorted = ops::sortByKey(borrow(keys, "keys"), borrow(vals, "vals"),
                                                 ops::checkedDim(dim), ascending);
        give({{keys_out, sorted.keys}, {vals_out, sorted.values}});
    });
}

af_err af_set_unique(af_array* out, af_array in, bool is_sorted) {
    return guard(__func__, [&] { give(out, ops::setUnique(borrow(in, "in"), is_sorted)); });
}

af_err af_set_union(af_array* out, af_array a, af_array b, bool /*is_unique*/) {
    return guard(__func__, [&] { give(out, ops::setUnion(borrow(a, "a"), borrow(b, "b"))); });
}

af_err af_set_intersect(af_array* out, af_array a, af_array b, bool is_unique) {
    return guard(__func__,
                 [&] { give(out, ops::setIntersect(borrow(a, "a"), borrow(b, "b"), is_unique)); });
}
