// Scans, sorts and sets.
#include <af/algorithm.h>

#include "cpp/call.hpp"

using namespace anyfire::cpp;

namespace af {

array accum(const array& in, int dim) { return make(af_accum, in, dim); }
array diff1(const array& in, int dim) { return make(af_diff1, in, dim); }
array diff2(const array& in, int dim) { return make(af_diff2, in, dim); }
array where(const array& in) { return make(af_where, in); }

array scan(const array& in, int dim, binaryOp op, bool inclusive) {
    return make(af_scan, in, dim, op, inclusive);
}

array scanByKey(const array& keys, const array& in, int dim, binaryOp op, bool inclusive) {
    return make(af_scan_by_key, keys, in, dim, op, inclusive);
}

array sort(const array& in, unsigned dim, bool ascending) {
    return make(af_sort, in, dim, ascending);
}

void sort(array& out, array& idx, const array& in, unsigned dim, bool ascending) {
    makeTwo(out, idx, af_sort_index, in, dim, ascending);
}

void sort(array& keys_out, array& vals_out, const array& keys, const array& vals, unsigned dim,
          bool ascending) {
    makeTwo(keys_out, vals_out, af_sort_by_key, keys, vals, dim, ascending);
}

array setUnique(const array& in, bool is_sorted) { return make(af_set_unique, in, is_sorted); }

array setUnion(const array& a, const array& b, bool is_unique) {
    return make(af_set_union, a, b, is_unique);
}

array setIntersect(const array& a, const array& b, bool is_unique) {
    return make(af_set_intersect, a, b, is_unique);
}

}  // namespace af
