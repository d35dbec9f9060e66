#include "ops/sparse/arithmetic.hpp"

#include <utility>

#include "ops/algorithm/rows.hpp"
#include "ops/algorithm/scatter_add.hpp"
#include "ops/algorithm/sorting.hpp"
#include "ops/checks.hpp"
#include "ops/data.hpp"
#include "ops/elementwise.hpp"
#include "ops/sparse/library_product.hpp"
#include "ops/sparse/storage.hpp"

namespace anyfire::ops {
namespace {

SparseMatrix withValues(SparseMatrix matrix, const Array& values) {
    matrix.values = evaluate(values);
    return matrix;
}

/// The dense operand's elements at the places of the stored values.
Array atStoredPlaces(const SparseMatrix& sparse, const Array& other) {
    requireStretchable(AF_ERR_SIZE, "dense operand", other, sparse.dims);
    if (other.elements() == 1) {
        return other;
    }
    const SparseMatrix coordinates = toCoordinates(sparse);
    const auto pick = [&](int dim, const Array& index) {
        return other.dims(dim) == 1 ? Pick{{}, 0, 0} : Pick{index};
    };
    return gather(other, sparse.values.dims(),
                  {pick(0, coordinates.rows), pick(1, coordinates.columns)});
}

/// Adds each value times a row of `right` to a row of the result, with no array in between.
Array composedProduct(const SparseMatrix& sparse, af_mat_prop option, const Array& right,
                      const Dims& dims) {
    SparseMatrix entries = toCoordinates(sparse);
    if (option != AF_MAT_NONE) {
        std::swap(entries.rows, entries.columns);
    }
    const Array factors = option == AF_MAT_CTRANS ? conj(entries.values) : entries.values;
    const Array terms = factors * takeAlong(right, 0, entries.columns);
    return addAt(constant(0, dims, right.type()), terms.dims(), {{{entries.rows}}}, terms);
}

}  // namespace

SparseMatrix negated(SparseMatrix matrix) {
    matrix.values = -matrix.values;
    return matrix;
}

SparseMatrix sparseSum(const SparseMatrix& a, const SparseMatrix& b) {
    if (a.dims != b.dims) {
        badArgument(AF_ERR_ARG, "rhs", toString(b.dims), toString(a.dims));
    }
    const Type type = promote(a.values.type(), b.values.type());
    if (a.values.isEmpty() && b.values.isEmpty()) {
        return emptySparse(a.dims, a.format, type);
    }
    const Array numbers =
        join(0, placeNumbers(toCoordinates(a), a.format), placeNumbers(toCoordinates(b), a.format));
    const Keyed sorted = sortByKey(numbers, join(0, cast(a.values, type), cast(b.values, type)), 0);
    const Keyed sums = reduceByKey(Reduction::sum, sorted.keys, sorted.values, 0);
    return fromPlaceNumbers(a.dims, a.format, sums.keys, sums.values);
}

Array sparseSum(const SparseMatrix& sparse, const Array& other) {
    requireStretchable(AF_ERR_SIZE, "dense operand", other, sparse.dims);
    const Type type = promote(sparse.values.type(), other.type());
    return addToDense(broadcast(cast(other, type), sparse.dims),
                      withValues(sparse, cast(sparse.values, type)));
}

SparseMatrix multiplyStored(const SparseMatrix& sparse, const Array& factors) {
    return withValues(sparse, sparse.values * atStoredPlaces(sparse, factors));
}

SparseMatrix divideStored(const SparseMatrix& sparse, const Array& divisors) {
    return withValues(sparse, sparse.values / atStoredPlaces(sparse, divisors));
}

Array sparseProduct(const SparseMatrix& sparse, af_mat_prop option, const Array& right) {
    if (option != AF_MAT_NONE && option != AF_MAT_TRANS && option != AF_MAT_CTRANS) {
        badArgument(AF_ERR_NOT_SUPPORTED, "opt_lhs", option, "AF_MAT_NONE, _TRANS or _CTRANS");
    }
    if (right.dims().elements(2, maxDims) != 1) {
        badArgument(AF_ERR_BATCH, "rhs", toString(right.dims()), "one matrix");
    }
    if (right.type() != sparse.values.type()) {
        badArgument(AF_ERR_DIFF_TYPE, "rhs", nameOf(right.type()), nameOf(sparse.values.type()));
    }
    const int inner = option == AF_MAT_NONE ? 1 : 0;
    requireShape(AF_ERR_SIZE, "rhs", right, right.dims().with(0, sparse.dims[inner]));

    const Dims dims(sparse.dims[1 - inner], right.dims(1));
    if (sparse.values.isEmpty() || right.isEmpty()) {
        return constant(0, dims, right.type());
    }
    // A library's transposed product keeps one running total for each column, in the values' type.
    constexpr int64_t longestSingleTotal = int64_t{1} << 16;
    const bool wouldDropTerms =
        option != AF_MAT_NONE && !isDouble(right.type()) && sparse.dims[0] > longestSingleTotal;
    const Array product = wouldDropTerms ? Array() : libraryProduct(sparse, option, right);
    return product ? product : composedProduct(sparse, option, right, dims);
}

}  // namespace anyfire::ops
