#include "ops/algorithm/sets.hpp"

#include "ops/algorithm/rows.hpp"
#include "ops/algorithm/sorting.hpp"
#include "ops/checks.hpp"
#include "ops/data.hpp"
#include "ops/elementwise.hpp"

namespace anyfire::ops {
namespace {

Array members(std::string_view name, const Array& vector) {
    requireOneLongDim(name, vector);
    requireOrdered(name, vector);
    return flat(vector);
}

/// An empty array has no values to differ in type, and is f32 by default.
void requireComparable(const Array& a, const Array& b) {
    if (a.type() != b.type() && !a.isEmpty() && !b.isEmpty()) {
        badArgument(AF_ERR_ARG, "b", nameOf(b.type()), text("{}, as 'a' is", nameOf(a.type())));
    }
}

}  // namespace

Array setUnique(const Array& vector, bool isSorted) {
    const Array column = members("in", vector);
    const Array sorted = isSorted ? evaluate(column) : sort(column, 0);
    Array isNew = runStarts(sorted, 0);
    if (isFloating(sorted.type())) {
        const Array repeatsNaN = logicalAnd(isNaN(sorted), isNaN(preceding(sorted, 0)));
        isNew = select(repeatsNaN, position(sorted.dims()) == 0, isNew);
    }
    return compact(sorted, isNew);
}

Array setUnion(const Array& a, const Array& b) {
    requireComparable(a, b);
    return setUnique(join(0, members("a", a), members("b", b)));
}

Array setIntersect(const Array& a, const Array& b, bool areUnique) {
    requireComparable(a, b);
    const Array first = members("a", a);
    const Array second = members("b", b);
    if (first.isEmpty() || second.isEmpty()) {
        return first.isEmpty() ? first : second;
    }
    const Array both =
        sort(areUnique ? join(0, first, second) : join(0, setUnique(first), setUnique(second)), 0);
    return compact(both, logicalNot(runStarts(both, 0)));
}

}  // namespace anyfire::ops
