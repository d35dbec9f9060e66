#include "ops/linalg/solvers.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <vector>

#include "ops/algorithm/reductions.hpp"
#include "ops/checks.hpp"
#include "ops/data.hpp"
#include "ops/elementwise.hpp"
#include "ops/linalg/factorisations.hpp"
#include "ops/linalg/math_table.hpp"
#include "ops/linalg/placement.hpp"
#include "ops/linalg/solving_together.hpp"

namespace anyfire::ops {
namespace {

struct Triangle {
    bool isUpper = true;
    bool hasUnitDiagonal = false;
    af_mat_prop transposition = AF_MAT_NONE;
};

Array solveTriangular(const Array& triangles, const Array& right, const Triangle& form) {
    const afp_transposition asked =
        transpositionOf("options", form.transposition, triangles.type());
    const Placed placed = place(triangles, asked);
    // A transposed view keeps its triangle in the other half.
    const bool isUpper = form.isUpper == (placed.transposition == asked);
    const Strides& strides = placed.storage.strides;
    Array solution = copy(right);
    for (int64_t batch = 0; batch < batchCount(triangles); ++batch) {
        const int64_t offset =
            batch % triangles.dims(2) * strides[2] + batch / triangles.dims(2) * strides[3];
        const afp_triangular_solve request{placed.operandAt(offset), isUpper, form.hasUnitDiagonal,
                                           matrixAt(solution, batch)};
        callLibrary(triangles.device(), &afp_math::solve_triangular, &request);
    }
    return solution;
}

Array solveSquare(const Array& a, const Array& b) {
    const Array packed = copy(a);
    const Array swaps = allocate(Dims(a.dims(0)), s32);
    Array solution = copy(b);
    for (int64_t batch = 0; batch < batchCount(a); ++batch) {
        const afp_matrix factors = matrixAt(packed, batch);
        const afp_matrix right = matrixAt(solution, batch);
        callLibrary(a.device(), &afp_math::lu, &factors, pointerAt(swaps));
        callLibrary(a.device(), &afp_math::solve_lu, &factors, pointerAt(swaps), &right);
    }
    return solution;
}

struct ThinQr {
    Array q;
    Array r;  // with the reflectors still below its diagonal
};

ThinQr thinQr(const Array& tall) {
    const int64_t columns = tall.dims(1);
    const Array q = copy(tall);
    const Array tau = allocate(tall.dims().with(0, columns).with(1, 1), tall.type());
    for (int64_t batch = 0; batch < batchCount(q); ++batch) {
        const afp_matrix matrix = matrixAt(q, batch);
        callLibrary(q.device(), &afp_math::qr, &matrix, pointerAt(tau, batch));
    }
    const Array r = copy(slice(q, 0, {0, columns}));
    for (int64_t batch = 0; batch < batchCount(q); ++batch) {
        const afp_matrix matrix = matrixAt(q, batch);
        callLibrary(q.device(), &afp_math::form_q, &matrix, columns, pointerAt(tau, batch));
    }
    return {q, r};
}

/// Rounding leaves about this share of a column that depends on the others.
double roundingOf(Type type) { return 16 * (isDouble(type) ? DBL_EPSILON : FLT_EPSILON); }

/// Whether a column lies in the span of those before it, whatever its scale.
bool hasDependentColumn(const Array& r) {
    const Array sizes = abs(r);
    const Array largest = reduce(AFP_MAX, upperTriangle(sizes, false), 0);
    const Array own = reshape(diagonalOf(sizes), largest.dims());
    return holds(Reduction::anyTrue,
                 logicalAnd(own <= largest * roundingOf(sizes.type()), largest < INFINITY));
}

Array solveGeneral(const Array& a, const Array& b) {
    if (a.dims(0) == a.dims(1)) {
        return solveSquare(a, b);
    }
    const bool isTall = a.dims(0) > a.dims(1);
    const ThinQr factors = thinQr(isTall ? a : transpose(a, true));
    if (hasDependentColumn(factors.r)) {
        const auto longerSide = static_cast<double>(std::max(a.dims(0), a.dims(1)));
        return matmul(pseudoinverse(a, 2 * roundingOf(a.type()) / longerSide), b);
    }
    if (isTall) {
        return solveTriangular(factors.r, matmul(factors.q, b, {.left = AF_MAT_CTRANS}), {});
    }
    // With a = R' Q', the shortest solution lies in the span of Q.
    return matmul(factors.q, solveTriangular(factors.r, b, {.transposition = AF_MAT_CTRANS}));
}

/// Null for the systems that need more than a triangle: wide ones, and tall ones without full rank.
Array solveGeneralTogether(const Array& a, const Array& b) {
    if (a.dims(0) < a.dims(1)) {
        return {};
    }
    const Triangulated system = triangulateTogether(a, b);
    if (a.dims(0) > a.dims(1) && hasDependentColumn(system.upper)) {
        return {};
    }
    return substituteTogether(system, false);
}

Array solveTriangularTogether(const Array& a, const Array& b, const Triangle& form) {
    if (form.isUpper) {
        return substituteTogether({a, b}, form.hasUnitDiagonal);
    }
    // With its rows and unknowns in reverse order, a lower triangle is an upper one.
    const Triangulated reversed{flip(flip(a, 0), 1), flip(b, 0)};
    return flip(substituteTogether(reversed, form.hasUnitDiagonal), 0);
}

void requireSystem(const Array& a, const Array& b) {
    requireFactorisable("a", a);
    requireFactorisable("b", b);
    if (a.type() != b.type()) {
        badArgument(AF_ERR_DIFF_TYPE, "b", nameOf(b.type()), nameOf(a.type()));
    }
    requireShape(AF_ERR_SIZE, "b", b, a.dims().with(1, b.dims(1)));
}

Triangle triangleFrom(af_mat_prop options) {
    const int flags = options;
    const int half = flags & (AF_MAT_UPPER | AF_MAT_LOWER);
    if (half == 0 || (flags & (AF_MAT_TRANS | AF_MAT_CTRANS | AF_MAT_CONJ)) != 0) {
        badArgument(AF_ERR_NOT_SUPPORTED, "options", options,
                    "AF_MAT_NONE, or AF_MAT_UPPER or AF_MAT_LOWER with optional AF_MAT_DIAG_UNIT");
    }
    return {(flags & AF_MAT_UPPER) != 0, (flags & AF_MAT_DIAG_UNIT) != 0};
}

/// A library swaps whichever rows it is told to, inside the matrix or not.
void requireSwaps(const Array& swaps, int64_t rows) {
    if (swaps.type() != s32) {
        badArgument(AF_ERR_DIFF_TYPE, "pivot", nameOf(swaps.type()), "s32");
    }
    if (swaps.elements() != rows) {
        badArgument(AF_ERR_SIZE, "pivot", toString(swaps.dims()), text("{} elements", rows));
    }
    for (const int32_t partner : downloadSwaps(swaps)) {
        if (partner < 1 || partner > rows) {
            badArgument(AF_ERR_ARG, "pivot", partner,
                        text("LAPACK's pivots, from 1 to {}, and not a permutation", rows));
        }
    }
}

/// The diagonal's real and imaginary parts in turn.
std::vector<double> downloadDiagonal(const Array& matrix) {
    const Array diagonal = cast(diagonalOf(matrix), complexType(matrix.type()));
    std::vector<double> parts(2 * diagonal.elements());
    if (diagonal.type() == c64) {
        download(diagonal, parts.data());
        return parts;
    }
    std::vector<float> narrow(parts.size());
    download(diagonal, narrow.data());
    std::copy(narrow.begin(), narrow.end(), parts.begin());
    return parts;
}

/// Keeps the exponent apart, so that only a result that is itself out of range overflows.
HostNumber productOfDiagonal(const Array& matrix) {
    const std::vector<double> parts = downloadDiagonal(matrix);
    HostNumber product{1};
    int exponent = 0;
    for (size_t at = 0; at < parts.size(); at += 2) {
        if (isComplex(matrix.type())) {
            product = {product.real * parts[at] - product.imag * parts[at + 1],
                       product.real * parts[at + 1] + product.imag * parts[at]};
        } else {
            product.real *= parts[at];
        }
        const double size = std::max(std::abs(product.real), std::abs(product.imag));
        if (std::isfinite(size) && size > 0) {
            const int excess = std::ilogb(size) + 2;
            product = {std::ldexp(product.real, -excess), std::ldexp(product.imag, -excess)};
            exponent += excess;
        }
    }
    return {std::ldexp(product.real, exponent), std::ldexp(product.imag, exponent)};
}

}  // namespace

Array solve(const Array& a, const Array& b, af_mat_prop options) {
    requireSystem(a, b);
    if (a.isEmpty() || b.isEmpty()) {
        // The default array, 0x1, stands for no matrix at all.
        return constant(0, b.dims().with(0, a.dims() == Dims() ? 0 : a.dims(1)), a.type());
    }
    if (options == AF_MAT_NONE) {
        const Array solution = isWorthSolvingTogether(a, b) ? solveGeneralTogether(a, b) : Array();
        return solution ? solution : hereOrOnHost(&afp_math::lu, solveGeneral, a, b);
    }
    const Triangle form = triangleFrom(options);
    requireSquare("a", a);
    if (isWorthSolvingTogether(a, b)) {
        return solveTriangularTogether(a, b, form);
    }
    const auto body = [&](const Array& triangles, const Array& right) {
        return solveTriangular(triangles, right, form);
    };
    return hereOrOnHost(&afp_math::solve_triangular, body, a, b);
}

Array solveLu(const Array& factors, const Array& swaps, const Array& b) {
    requireOneMatrix("a", factors);
    requireOneMatrix("b", b);
    if (factors.isEmpty() || b.isEmpty()) {
        return allocate(factors.isEmpty() ? Dims() : b.dims(), factors.type());
    }
    requireSystem(factors, b);
    requireSquare("a", factors);
    requireSwaps(swaps, factors.dims(0));
    const auto body = [](const Array& packed, const Array& pivots, const Array& right) {
        const Array storedFactors = dense(packed);
        const Array storedPivots = dense(pivots);
        Array solution = copy(right);
        const afp_matrix matrix = matrixAt(storedFactors);
        const afp_matrix target = matrixAt(solution);
        callLibrary(packed.device(), &afp_math::solve_lu, &matrix, pointerAt(storedPivots),
                    &target);
        return solution;
    };
    return hereOrOnHost(&afp_math::solve_lu, body, factors, swaps, b);
}

Array inverse(const Array& matrix) {
    requireOneMatrix("in", matrix);
    if (matrix.isEmpty()) {
        return matrix;
    }
    requireSquare("in", matrix);
    requireFactorisable("in", matrix);
    const auto body = [](const Array& input) {
        return solveSquare(input, identity(input.dims(), input.type()));
    };
    return hereOrOnHost(&afp_math::lu, body, matrix);
}

Array pseudoinverse(const Array& matrices, double tolerance) {
    requireFactorisable("in", matrices);
    if (!(tolerance >= 0)) {
        badArgument(AF_ERR_ARG, "tol", text("{}", tolerance), "0 or more");
    }
    if (matrices.isEmpty()) {
        return transpose(matrices);
    }
    const double share = tolerance * std::max(matrices.dims(0), matrices.dims(1));
    const auto body = [&](const Array& input) {
        const auto [u, values, vt] = svd(input, AFP_VECTORS_THIN);
        const Array cutoff = slice(values, 0, {0, 1}) * share;
        const Array counts = logicalAnd(values >= cutoff, values > 0);
        const Array scaledVt = vt * choose(counts, 1 / values, 0);
        return matmul(scaledVt, u, {.left = AF_MAT_CTRANS, .right = AF_MAT_CTRANS});
    };
    return hereOrOnHost(&afp_math::svd, body, matrices);
}

HostNumber determinant(const Array& matrix) {
    requireOneMatrix("in", matrix);
    requireFactorisable("in", matrix);
    if (matrix.dims(0) == 0) {
        return {1};
    }
    requireSquare("in", matrix);
    if (matrix.isEmpty()) {
        badArgument(AF_ERR_BATCH, "in", toString(matrix.dims()), "one matrix");
    }
    const auto [packed, swaps] = packedLu(matrix, Pivots::swaps);
    const std::vector<int32_t> partners = downloadSwaps(swaps);
    bool isOdd = false;
    for (size_t row = 0; row < partners.size(); ++row) {
        isOdd ^= static_cast<size_t>(partners[row]) != row + 1;
    }
    const HostNumber product = productOfDiagonal(packed);
    if (product.isZero() && holds(Reduction::anyTrue, isNaN(matrix))) {
        return {NAN, isComplex(matrix.type()) ? NAN : 0};  // cuSOLVER takes NaN for a zero pivot
    }
    return isOdd ? HostNumber{0 - product.real, 0 - product.imag} : product;
}

unsigned matrixRank(const Array& matrix, double tolerance) {
    requireOneMatrix("in", matrix);
    requireFactorisable("in", matrix);
    if (matrix.isEmpty()) {
        return 0;
    }
    const auto body = [&](const Array& input) {
        // In f32 the decomposition's own rounding would exceed the usual tolerance.
        const Type precise = isComplex(input.type()) ? c64 : f64;
        const Array widened = input.device().hasF64() ? cast(input, precise) : input;
        const Array values = svd(widened, AFP_VECTORS_NONE)[1];
        return reduce(AFP_SUM, cast(values > tolerance, u32), 0);
    };
    unsigned count = 0;
    download(hereOrOnHost(&afp_math::svd, body, matrix), &count);
    return count;
}

}  // namespace anyfire::ops
