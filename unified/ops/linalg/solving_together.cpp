#include "ops/linalg/solving_together.hpp"

#include <algorithm>

#include "ops/algorithm/reductions.hpp"
#include "ops/algorithm/rows.hpp"
#include "ops/data.hpp"
#include "ops/elementwise.hpp"
#include "ops/linalg/math_table.hpp"

namespace anyfire::ops {
namespace {

// The work is laid out as batch x rows x columns, so that neighbouring lanes take different
// systems.
constexpr int rowDim = 1;
constexpr int columnDim = 2;

Array batchFirst(const Array& matrices) {
    const Dims dims(matrices.dims(0), matrices.dims(1), batchCount(matrices));
    return reorder(reshape(matrices, dims), {2, 0, 1, 3});
}

Array batchLast(const Array& work, const Dims& batches) {
    const Dims dims(work.dims(rowDim), work.dims(columnDim), batches[2], batches[3]);
    return reshape(reorder(work, {1, 2, 0, 3}), dims);
}

Array lineAt(const Array& work, int dim, int64_t place) { return slice(work, dim, {place, 1}); }

Array withoutFirst(const Array& work, int dim) { return slice(work, dim, {1, work.dims(dim) - 1}); }

/// Writes `row` at the right end of the stored `work`'s row `place`.
void putRow(const Array& work, int64_t place, const Array& row) {
    Ranges ranges = whole(work.dims());
    ranges[rowDim] = {place, 1};
    ranges[columnDim] = {work.dims(columnDim) - row.dims(columnDim), row.dims(columnDim)};
    write(storedSlice(work, ranges), row);
}

/// One unknown taken out: its row of the triangle, and the system that is left for the others.
struct Step {
    Array row;
    Array rest;
};

/// Gaussian elimination with partial pivoting.
Step eliminateFirstColumn(const Array& system) {
    const Array pivots = reducePosition(AFP_MAX, abs(lineAt(system, columnDim, 0)), rowDim);
    const Array row = evaluate(takeAlong(system, rowDim, evaluate(pivots)));

    const Array places = placesAlong(rowDim, system.dims(rowDim) - 1) + 1;
    const Array others =
        select(places == pivots, lineAt(system, rowDim, 0), withoutFirst(system, rowDim));
    const Array factors = evaluate(lineAt(others, columnDim, 0) / lineAt(row, columnDim, 0));
    return {row, withoutFirst(others, columnDim) - factors * withoutFirst(row, columnDim)};
}

/// Modified Gram-Schmidt. With the right side among the columns, it is as stable as Householder's.
Step projectOutFirstColumn(const Array& system) {
    const Array column = lineAt(system, columnDim, 0);
    // Scaled first, since the squares could overflow or vanish.
    const Array peak = evaluate(reduce(AFP_MAX, abs(column), rowDim));
    const Array scaled = column / peak;
    const Array unit =
        evaluate(choose(peak == 0, 0, scaled / sqrt(sum(absSquared(scaled), rowDim))));

    const Array row = evaluate(sum(conj(unit) * system, rowDim));
    return {row, withoutFirst(system, columnDim) - unit * withoutFirst(row, columnDim)};
}

}  // namespace

bool isWorthSolvingTogether(const Array& matrices, const Array& right) {
    // Each step passes over all that is left, so larger matrices are faster one by one in the
    // cache.
    constexpr int64_t largestOnCpu = 144;
    constexpr int64_t fewestOnCpu = 256;
    constexpr int64_t largestOnGpu = 65536;
    constexpr int64_t fewestOnGpu = 32;
    const int64_t size = std::max(matrices.dims().elements(0, 2), right.dims().elements(0, 2));
    if (matrices.device().backend() == AF_BACKEND_CPU) {
        return size <= largestOnCpu && batchCount(matrices) >= fewestOnCpu;
    }
    // A step is a few launches, which cost about as much as the library calls for two matrices.
    return size <= largestOnGpu &&
           batchCount(matrices) >= std::max(2 * matrices.dims(1), fewestOnGpu);
}

Triangulated triangulateTogether(const Array& a, const Array& b) {
    const int64_t order = a.dims(1);
    const auto step = a.dims(0) == order ? eliminateFirstColumn : projectOutFirstColumn;
    Array system = join(columnDim, batchFirst(a), batchFirst(b));
    const Array rows = copy(constant(0, system.dims().with(rowDim, order), a.type()));
    for (int64_t place = 0; place < order; ++place) {
        const Step next = step(evaluate(system));
        putRow(rows, place, next.row);
        system = next.rest;
    }
    return {batchLast(slice(rows, columnDim, {0, order}), a.dims()),
            batchLast(slice(rows, columnDim, {order, b.dims(1)}), a.dims())};
}

Array substituteTogether(const Triangulated& system, bool hasUnitDiagonal) {
    const Array upper = dense(batchFirst(system.upper));
    Array right = dense(batchFirst(system.right));
    const Array solution = allocate(right.dims(), right.type());
    for (int64_t place = right.dims(rowDim); place-- > 0;) {
        const Array column = lineAt(upper, columnDim, place);
        const Array last = lineAt(right, rowDim, place);
        const Array unknown =
            evaluate(hasUnitDiagonal ? last : last / lineAt(column, rowDim, place));
        putRow(solution, place, unknown);
        const Range above{0, place};
        right = evaluate(slice(right, rowDim, above) - slice(column, rowDim, above) * unknown);
    }
    return evaluate(batchLast(solution, system.right.dims()));
}

}  // namespace anyfire::ops
