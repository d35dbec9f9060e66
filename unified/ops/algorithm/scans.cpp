#include "ops/algorithm/scans.hpp"

#include "ops/algorithm/rows.hpp"
#include "ops/checks.hpp"
#include "ops/elementwise.hpp"
#include "ops/indexing.hpp"

namespace anyfire::ops {
namespace {

Array combine(afp_combiner combiner, const Array& earlier, const Array& later) {
    switch (combiner) {
        case AFP_SUM: return earlier + later;
        case AFP_PRODUCT: return earlier * later;
        case AFP_MIN: return minOf(earlier, later);
        default: return maxOf(earlier, later);
    }
}

/// Hillis and Steele's scan, for what plugins cannot combine: each pass doubles an element's reach.
Array scanByDoubling(afp_combiner combiner, Array totals, int dim, bool inclusive,
                     const Array& starts) {
    const Array identity = identityOf(combiner, totals.type());
    if (combiner == AFP_MIN || combiner == AFP_MAX) {
        totals = select(isNaN(totals), identity, totals);
    }
    const int64_t length = totals.dims(dim);
    Array sinceStart = placesAlong(dim, length);
    if (starts) {
        sinceStart = sinceStart - scan(AFP_MAX, choose(starts, sinceStart, 0), dim, true);
    }
    for (Strides reach{}; reach[dim] < length;) {
        reach[dim] = std::max<int64_t>(1, 2 * reach[dim]);
        totals = evaluate(select(sinceStart >= static_cast<double>(reach[dim]),
                                 combine(combiner, shift(totals, reach), totals), totals));
    }
    return inclusive ? totals : select(sinceStart == 0, identity, preceding(totals, dim));
}

afp_combiner combinerOf(af_binary_op op) {
    switch (op) {
        case AF_BINARY_ADD: return AFP_SUM;
        case AF_BINARY_MUL: return AFP_PRODUCT;
        case AF_BINARY_MIN: return AFP_MIN;
        case AF_BINARY_MAX: return AFP_MAX;
    }
    badArgument(AF_ERR_ARG, "op", op, "an af_binary_op, 0 to 3");
}

void requireKeyType(const Array& keys) {
    if (!isInteger(keys.type())) {
        badArgument(AF_ERR_TYPE, "keys", nameOf(keys.type()), "an integer type");
    }
}

}  // namespace

Array scanAnyType(afp_combiner combiner, const Array& array, int dim, bool inclusive,
                  const Array& starts) {
    if (!isComplex(array.type())) {
        return scan(combiner, array, dim, inclusive, starts);
    }
    if (combiner == AFP_SUM) {
        return makeComplex(scan(AFP_SUM, real(array), dim, inclusive, starts),
                           scan(AFP_SUM, imag(array), dim, inclusive, starts));
    }
    return scanByDoubling(combiner, array, dim, inclusive, starts);
}

Array runningTotal(af_binary_op op, const Array& array, int dim, bool inclusive,
                   const Array& keys) {
    const afp_combiner combiner = combinerOf(op);
    const Array terms = termsOf(Reduction::sum, array, array.dims(checkedDim(dim))).values;
    if (!keys) {
        return scanAnyType(combiner, terms, dim, inclusive);
    }
    requireShape(AF_ERR_ARG, "keys", keys, array.dims());
    if (terms.isEmpty()) {
        return terms;
    }
    requireKeyType(keys);
    return scanAnyType(combiner, terms, dim, inclusive, runStarts(keys, dim));
}

Keyed reduceByKey(Reduction reduction, const Array& keys, const Array& values, int dim) {
    const int64_t length = values.dims(checkedDim(dim));
    requireOneLongDim("keys", keys);
    if (keys.elements() != length) {
        badArgument(AF_ERR_ARG, "keys", text("{} elements", keys.elements()),
                    text("{}, one for each of the values along dim {}", length, dim));
    }
    requireKeyType(keys);

    const Array column = evaluate(flat(keys));
    const Array starts = runStarts(column, 0);
    // The last element ends a run as well: it is shifted onto the first, which starts one.
    const Array ends = positionsOf(shift(starts, {-1, 0, 0, 0}));
    const Terms terms = termsOf(reduction, values, length);
    const Array totals =
        scanAnyType(terms.combiner, terms.values, dim, true, layAlong(starts, dim));
    // Stored, so that a few results do not keep all the running totals alive.
    return {evaluate(gatherFlat(column, ends)),
            evaluate(cast(takeAlong(totals, dim, layAlong(ends, dim)), terms.resultType))};
}

Array where(const Array& array) {
    const Type type = array.elements() - 1 > UINT32_MAX ? u64 : u32;
    return compact(cast(position(array.dims()), type), isNonZero(array));
}

}  // namespace anyfire::ops
