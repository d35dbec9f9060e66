#include "ops/algorithm/reductions.hpp"

#include <cmath>

#include "ops/algorithm/rows.hpp"
#include "ops/checks.hpp"
#include "ops/elementwise.hpp"

namespace anyfire::ops {
namespace {

Array indicator(const Array& array, Type type) { return cast(isNonZero(array), type); }

/// Multiplies the two halves of each row until none is left, setting aside the odd elements.
Array complexProduct(const Array& array, DimSpan along) {
    Array rows = asRows(array, along);
    Array oddOnes;
    for (int64_t length = rows.dims(1); length > 0; length /= 2) {
        evaluate(rows);
        if (length % 2 == 1) {
            const Array last = slice(rows, 1, {length - 1, 1});
            oddOnes = evaluate(oddOnes ? oddOnes * last : last);
        }
        rows = slice(rows, 1, {0, length / 2}) * slice(rows, 1, {length / 2, length / 2});
    }
    return reshape(oddOnes, withoutRows(array.dims(), along));
}

Found findComplexExtreme(afp_combiner combiner, const Array& array, DimSpan along) {
    const Array rows = evaluate(asRows(array, along));
    const Array places = reducePosition(combiner, choose(isNaN(rows), NAN, abs(rows)), 1);
    const Array values = takeAlong(rows, 1, places);
    const Dims dims = withoutRows(array.dims(), along);
    return {reshape(select(isNaN(values), identityOf(combiner, array.type()), values), dims),
            reshape(places, dims)};
}

Array combineComplex(afp_combiner combiner, const Array& array, DimSpan along) {
    if (array.isEmpty()) {
        return broadcast(identityOf(combiner, array.type()), withoutRows(array.dims(), along));
    }
    switch (combiner) {
        case AFP_SUM:
            return makeComplex(reduce(AFP_SUM, real(array), along),
                               reduce(AFP_SUM, imag(array), along));
        case AFP_PRODUCT: return complexProduct(array, along);
        default: return findComplexExtreme(combiner, array, along).values;
    }
}

}  // namespace

Terms termsOf(Reduction reduction, const Array& array, int64_t length) {
    const Type type = array.type();
    const Type wide = computeType(type);
    const bool truths = type == b8;
    switch (reduction) {
        case Reduction::sum:
            return truths ? termsOf(Reduction::count, array, length)
                          : Terms{AFP_SUM, cast(array, wide), wide};
        case Reduction::product:
            return truths ? termsOf(Reduction::allTrue, array, length)
                          : Terms{AFP_PRODUCT, cast(array, wide), wide};
        case Reduction::min:
            return truths ? termsOf(Reduction::allTrue, array, length)
                          : Terms{AFP_MIN, array, type};
        case Reduction::max:
            return truths ? termsOf(Reduction::anyTrue, array, length)
                          : Terms{AFP_MAX, array, type};
        case Reduction::anyTrue: return {AFP_MAX, indicator(array, u32), b8};
        case Reduction::allTrue: return {AFP_MIN, indicator(array, u32), b8};
        case Reduction::count: break;
    }
    const Type counter = length > UINT32_MAX ? u64 : u32;
    return {AFP_SUM, indicator(array, counter), counter};
}

Array identityOf(afp_combiner combiner, Type type) {
    if (combiner == AFP_MAX && isComplex(type)) {
        return constant(0, Dims(1), type);
    }
    return cast(reduce(combiner, allocate(Dims(0), partType(type)), 0), type);
}

Array reduce(Reduction reduction, const Array& array, DimSpan along) {
    const Terms terms = termsOf(reduction, array, rowLength(array.dims(), along));
    if (isComplex(terms.values.type())) {
        return combineComplex(terms.combiner, terms.values, along);
    }
    return cast(reduce(terms.combiner, terms.values, along), terms.resultType);
}

Array reduceAlong(Reduction reduction, const Array& array, int64_t dim) {
    const int along = checkedDim(dim);
    if (array.dims(along) == 0) {
        return allocate(array.dims(), termsOf(reduction, array, 0).resultType);
    }
    return reduce(reduction, array, along);
}

Array reduceWhole(Reduction reduction, const Array& array) {
    if (reduction == Reduction::min || reduction == Reduction::max) {
        requireElements(AF_ERR_ARG, "in", array);
    }
    return reduce(reduction, array, DimSpan::all());
}

bool holds(Reduction quantifier, const Array& condition) {
    char answer = 0;
    download(reduce(quantifier, condition, DimSpan::all()), &answer);
    return answer != 0;
}

Array replaceNaN(const Array& array, double replacement) {
    if (!isFloating(array.type())) {
        return array;
    }
    const Array wide = widened(array);
    return select(isNaN(wide), scalarLike(wide, replacement), wide);
}

Found findExtreme(Reduction reduction, const Array& array, DimSpan along) {
    requireElements(AF_ERR_ARG, "in", array);
    const Terms terms = termsOf(reduction, array, rowLength(array.dims(), along));
    if (isComplex(array.type())) {
        return findComplexExtreme(terms.combiner, array, along);
    }
    return {cast(reduce(terms.combiner, terms.values, along), terms.resultType),
            reducePosition(terms.combiner, terms.values, along)};
}

Found findRaggedMax(const Array& array, const Array& lengths, int dim) {
    requireElements(AF_ERR_ARG, "in", array);
    requireShape(AF_ERR_ARG, "lengths", lengths, array.dims().with(checkedDim(dim), 1));
    if (lengths.type() != u32) {
        badArgument(AF_ERR_TYPE, "lengths", nameOf(lengths.type()), "u32");
    }
    // Copies of the first element stand in for the rest, and lose every tie with it.
    const Array counts = placesAlong(dim, array.dims(dim)) < lengths;
    return findExtreme(Reduction::max, select(counts, array, slice(array, dim, {0, 1})), dim);
}

}  // namespace anyfire::ops
