#include <cmath>

#include "tests/linalg/reference.hpp"

namespace anyfire::test {
namespace {

BACKEND_SUITE(Factorisations);

const af::dim4 shapes[] = {{9, 9}, {11, 6}, {6, 11}};

Complexes positiveDefinite(dim_t order, af::dtype type) {
    const Complexes root = dominant({order, order}, type, 1);
    return downloadComplex(upload(product(root, transposed(root)), type));
}

void expectZerosBelowTheDiagonal(const Complexes& matrix) {
    forEachPoint(matrix.dims, [&](const Point& p) {
        if (p[0] > p[1]) {
            EXPECT_EQ(matrix[p], Complex(0));
        }
    });
}

void expectUnitary(const Complexes& matrix, af::dtype type) {
    EXPECT_TRUE(
        near(product(matrix, transposed(matrix)), identityOf(matrix.dims[0]), toleranceOf(type)));
}

TEST_P(Factorisations, LuGivesBackThePermutedRows) {
    for (const af::dtype type : libraryTypes()) {
        for (const af::dim4& dims : shapes) {
            const Complexes a = sample(dims, type, 2);
            af::array lower, upper, pivot;
            af::lu(lower, upper, pivot, uploadAsBlock(a, type));
            const Reals order = download(pivot);
            Complexes permuted(dims);
            forEachPoint(dims, [&](const Point& p) {
                permuted[p] = a[{static_cast<dim_t>(order.values[p[0]]), p[1]}];
            });
            const Complexes l = downloadComplex(lower);
            const Complexes u = downloadComplex(upper);
            EXPECT_TRUE(near(product(l, u), permuted, toleranceOf(type))) << type << ", " << dims;
            expectZerosBelowTheDiagonal(u);
            expectZerosBelowTheDiagonal(transposed(l));
        }
    }
}

TEST_P(Factorisations, QrIsUnitaryTimesTriangular) {
    for (const af::dtype type : libraryTypes()) {
        for (const af::dim4& dims : shapes) {
            const Complexes a = sample(dims, type, 3);
            af::array q, r, tau;
            af::qr(q, r, tau, uploadAsBlock(a, type));
            EXPECT_TRUE(near(product(downloadComplex(q), downloadComplex(r)), a, toleranceOf(type)))
                << type << ", " << dims;
            expectUnitary(downloadComplex(q), type);
            expectZerosBelowTheDiagonal(downloadComplex(r));
        }
    }
}

TEST_P(Factorisations, CholeskyOfEitherHalf) {
    for (const af::dtype type : libraryTypes()) {
        const Complexes a = positiveDefinite(8, type);
        for (const bool isUpper : {true, false}) {
            af::array factor;
            ASSERT_EQ(af::cholesky(factor, uploadAsBlock(a, type), isUpper), 0);
            const Complexes upper =
                transposed(downloadComplex(factor), isUpper ? AF_MAT_NONE : AF_MAT_CTRANS);
            EXPECT_TRUE(near(product(transposed(upper), upper), a, toleranceOf(type))) << type;
            expectZerosBelowTheDiagonal(upper);
        }
    }
}

TEST_P(Factorisations, CholeskyNamesTheFirstBadMinor) {
    af::array factor;
    EXPECT_EQ(af::cholesky(factor, upload(Reals({3, 3}, {4, 0, 0, 0, -1, 0, 0, 0, 4}))), 2);
    EXPECT_EQ(af::cholesky(factor, upload(Reals({3, 3}, {4, 0, 0, 0, 4, 0, 0, 0, NAN}))), 3);

    // Large enough to be taken in blocks.
    Reals large = tabulate({300, 300}, [](const Point& p) { return p[0] == p[1] ? 300 : 1; });
    large[{20, 170}] = large[{170, 20}] = NAN;
    EXPECT_EQ(af::cholesky(factor, upload(large), true), 171);
    EXPECT_EQ(af::cholesky(factor, upload(large, f64), false), 171);
}

TEST_P(Factorisations, SvdGivesBackTheMatrix) {
    for (const af::dtype type : libraryTypes()) {
        for (const af::dim4& dims : shapes) {
            const Complexes a = sample(dims, type, 4);
            af::array u, s, vt;
            af::svd(u, s, vt, uploadAsBlock(a, type));
            const std::vector<double> values = download(s).values;
            EXPECT_TRUE(std::is_sorted(values.rbegin(), values.rend()));
            Complexes sigma(dims);
            for (dim_t at = 0; at < s.elements(); ++at) {
                sigma[{at, at}] = values[at];
            }
            EXPECT_TRUE(near(product(product(downloadComplex(u), sigma), downloadComplex(vt)), a,
                             toleranceOf(type)))
                << type << ", " << dims;
            expectUnitary(downloadComplex(u), type);
            expectUnitary(downloadComplex(vt), type);
        }
    }
}

TEST_P(Factorisations, InPlaceFormsLeaveCopiesAlone) {
    const Complexes a = positiveDefinite(6, f32);
    const af::array original = upload(a, f32);
    af::array other;
    af::array first = original;
    af::luInPlace(other, first);
    af::array second = original;
    af::qrInPlace(other, second);
    af::array third = original;
    af::choleskyInPlace(third);

    EXPECT_TRUE(matches(original, a));
    EXPECT_FALSE(matches(first, a, 0.01));
    EXPECT_FALSE(matches(second, a, 0.01));
    const Complexes packed = downloadComplex(third);
    EXPECT_NEAR(packed.values[0].real(), std::sqrt(a.values[0].real()), 1e-5);
    EXPECT_EQ(packed.values[1], a.values[1]);
}

TEST_P(Factorisations, SolveOfEachShapeInBatches) {
    for (const af::dtype type : libraryTypes()) {
        for (const af::dim4& dims : shapes) {
            const Complexes a = dominant({dims[0], dims[1], 3, 2}, type, 5);
            // The shortest solution of a wide system is a combination of its rows.
            const Complexes x = product(transposed(a), sample({dims[0], 2, 3, 2}, type, 6));
            const af::array solved = af::solve(uploadAsBlock(a, type), upload(product(a, x), type));
            EXPECT_TRUE(matches(solved, x, toleranceOf(type))) << type << ", " << dims;
        }
    }
}

constexpr dim_t manySystems = 150;

TEST_P(Factorisations, ManySmallSystemsAreEachPivoted) {
    for (const af::dtype type : libraryTypes()) {
        for (const dim_t order : {1, 4}) {
            // Each has its large values on a different diagonal, and a zero on the main one.
            const Complexes strong = dominant({order, order, manySystems, 2}, type, 19);
            Complexes a = strong;
            forEachPoint(a.dims, [&](const Point& p) {
                const dim_t row = (p[0] + p[2]) % order;
                a[p] = p[0] == p[1] && row != p[0] ? 0 : strong[{row, p[1], p[2], p[3]}];
            });
            const Complexes x = sample({order, 2, manySystems, 2}, type, 20);
            const af::array solved = af::solve(uploadAsBlock(a, type), upload(product(a, x), type));
            EXPECT_TRUE(matches(solved, x, toleranceOf(type))) << type << ", " << order;
        }
    }
}

TEST_P(Factorisations, OneBadSystemAmongManySpoilsOnlyItself) {
    Reals a =
        tabulate({2, 2, 2 * manySystems}, [](const Point& p) { return p[0] == p[1] ? 2 : 0; });
    a[{1, 1, 7}] = 0;
    a[{1, 0, 9}] = NAN;
    const Reals x = download(af::solve(upload(a), af::constant(1, 2, 1, 2 * manySystems)));
    for (dim_t system = 0; system < x.dims[2]; ++system) {
        const double last = x[{1, 0, system}];
        EXPECT_TRUE(system == 7 || system == 9 ? !std::isfinite(last) : last == 0.5) << system;
    }
}

TEST_P(Factorisations, ManySmallFitsLeaveOrthogonalResiduals) {
    Complexes a = sample({6, 3, 2 * manySystems}, c64, 21);
    const Complexes b = sample({6, 2, 2 * manySystems}, c64, 22);
    for (const bool hasZeroColumn : {false, true}) {
        for (dim_t row = 0; hasZeroColumn && row < a.dims[0]; ++row) {
            a[{row, 1, 5}] = 0;
        }
        // Large enough for the squares to overflow.
        const af::array solved = af::solve(upload(a, c64) * 1e200, upload(b, c64) * 1e200);
        const Complexes fitted = product(a, downloadComplex(solved));
        EXPECT_TRUE(near(product(transposed(a), fitted), product(transposed(a), b), 1e-11));
    }
}

TEST_P(Factorisations, LeastSquaresLeavesAnOrthogonalResidual) {
    const Complexes a = sample({20, 4}, c64, 7);
    const Complexes b = sample({20, 3}, c64, 8);
    const Complexes x = downloadComplex(af::solve(upload(a, c64), upload(b, c64)));
    EXPECT_TRUE(near(product(transposed(a), product(a, x)), product(transposed(a), b), 1e-11));
}

void expectTriangularSolve(af::dtype type, dim_t batches, int options) {
    const Complexes stored = dominant({5, 5, batches}, type, 9);
    Complexes meant = stored;
    forEachPoint(stored.dims, [&](const Point& p) {
        if ((options & AF_MAT_UPPER) != 0 ? p[0] > p[1] : p[0] < p[1]) {
            meant[p] = 0;
        } else if (p[0] == p[1] && (options & AF_MAT_DIAG_UNIT) != 0) {
            meant[p] = 1;
        }
    });
    const Complexes x = sample({5, 3, batches}, type, 10);
    const af::array turned = upload(transposed(stored, AF_MAT_TRANS), type);
    for (const af::array& view : {uploadAsBlock(stored, type), turned.T()}) {
        const af::array solved =
            af::solve(view, upload(product(meant, x), type), static_cast<af::matProp>(options));
        EXPECT_TRUE(matches(solved, x, toleranceOf(type))) << type << ", " << options;
    }
}

TEST_P(Factorisations, TriangularSolveReadsOnlyItsHalf) {
    for (const int half : {AF_MAT_UPPER, AF_MAT_LOWER}) {
        for (const int diagonal : {AF_MAT_NONE, AF_MAT_DIAG_UNIT}) {
            for (const af::dtype type : libraryTypes()) {
                expectTriangularSolve(type, 2, half | diagonal);
            }
            expectTriangularSolve(f32, 2 * manySystems, half | diagonal);
        }
    }
}

TEST_P(Factorisations, SolveLuTakesOnlyLapackPivots) {
    const Complexes a = sample({7, 7}, f64, 11);
    const Complexes x = sample({7, 2}, f64, 12);
    const af::array b = upload(product(a, x), f64);
    af::array packed, pivot;
    af::lu(packed, pivot, upload(a, f64));
    EXPECT_TRUE(matches(af::solveLU(packed, pivot, b), x, 1e-10));

    EXPECT_EQ(errorOf([&] { af::solveLU(packed, pivot.rows(0, 3), b); }), AF_ERR_SIZE);
    af::lu(packed, pivot, upload(a, f64), false);
    EXPECT_EQ(errorOf([&] { af::solveLU(packed, pivot, b); }), AF_ERR_ARG);
}

TEST_P(Factorisations, InverseAndPseudoinverse) {
    for (const af::dtype type : libraryTypes()) {
        const Complexes a = dominant({8, 8}, type, 13);
        EXPECT_TRUE(near(product(a, downloadComplex(af::inverse(uploadAsBlock(a, type)))),
                         identityOf(8), toleranceOf(type)));

        const Complexes flat = product(sample({5, 2, 3}, type, 14), sample({2, 7, 3}, type, 15));
        const Complexes pseudo = downloadComplex(af::pinverse(upload(flat, type)));
        const Complexes projection = product(flat, pseudo);
        EXPECT_TRUE(near(product(projection, flat), flat, toleranceOf(type))) << type;
        EXPECT_TRUE(near(product(pseudo, projection), pseudo, toleranceOf(type))) << type;
        EXPECT_TRUE(near(transposed(projection), projection, toleranceOf(type))) << type;
    }
    EXPECT_TRUE(matches(af::pinverse(upload(Reals({2, 3}))), Reals({3, 2})));
}

TEST_P(Factorisations, DeterminantKeepsItsSignAndRange) {
    EXPECT_NEAR(af::det<float>(upload(Reals({2, 2}, {1, 3, 2, 4}))), -2, 1e-6);
    EXPECT_EQ(af::det<float>(upload(Reals({2, 2}, {1, 2, 2, 4}))), 0);
    EXPECT_EQ(af::det<float>(af::array()), 1);

    const double scales[] = {1e200, 1e200, 1e-200, 1e-200};
    const Reals spread =
        tabulate({4, 4}, [&](const Point& p) { return p[0] == p[1] ? scales[p[0]] : 0; });
    EXPECT_NEAR(af::det<double>(upload(spread, f64)), 1, 1e-12);

    const Complexes a = sample({2, 2}, c64, 16);
    const Complex expected = a.values[0] * a.values[3] - a.values[1] * a.values[2];
    const auto found = af::det<af::cdouble>(upload(a, c64));
    EXPECT_LT(std::abs(Complex(found.real, found.imag) - expected), 1e-12);
}

TEST_P(Factorisations, RankCountsIndependentColumns) {
    // QR without pivoting leaves two rows that are not zero in this one.
    EXPECT_EQ(af::rank(upload(Reals({2, 2}, {0, 0, 1, 1}))), 1U);
    EXPECT_EQ(af::rank(upload(tabulate({90, 90}, [](const Point&) { return 3; }))), 1U);
    const Complexes flat = product(sample({9, 4}, c32, 17), sample({4, 12}, c32, 18));
    EXPECT_EQ(af::rank(upload(flat, c32)), 4U);
}

TEST_P(Factorisations, DependentColumnsGiveTheShortestSolution) {
    const af::array ones = af::constant(1, 3, 2);
    EXPECT_TRUE(matches(af::solve(ones, upload(Reals(3, {1, 2, 3}))), Reals(2, {1, 1}), 1e-5));
    EXPECT_TRUE(matches(af::solve(ones.T(), upload(Reals(2, {2, 4}))), Reals(3, {1, 1, 1}), 1e-5));
    // A small column is not a dependent one.
    const af::array scaled = upload(Reals({3, 2}, {1, 0, 0, 0, 1e-12, 0}));
    EXPECT_TRUE(
        matches(af::solve(scaled, upload(Reals(3, {1, 2e-12, 0}))), Reals(2, {1, 2}), 1e-5));
}

TEST_P(Factorisations, EmptyMatricesKeepTheShapeRules) {
    const af::array none(af::dim4(3, 0, 1));
    EXPECT_EQ(af::solve(af::identity(3, 3), none).dims(), af::dim4(3, 0, 1));
    EXPECT_EQ(af::pinverse(none).dims(), af::dim4(0, 3));
}

TEST_P(Factorisations, SingularAndNanInputShowInTheResult) {
    const af::array singular = upload(Reals({2, 2}, {1, 2, 2, 4}));
    const af::array withNan = upload(Reals({2, 2}, {NAN, NAN, 2, 4}));
    const af::array b = upload(Reals(2, {1, 1}));
    for (const af::array& a : {singular, withNan}) {
        EXPECT_FALSE(std::isfinite(download(af::solve(a, b)).values[0]));
        EXPECT_FALSE(std::isfinite(download(af::inverse(a)).values[0]));
    }
    EXPECT_TRUE(std::isnan(af::det<float>(withNan)));
    af::array u, s, vt;
    EXPECT_EQ(errorOf([&] { af::svd(u, s, vt, withNan); }), AF_ERR_ARG);
    EXPECT_EQ(errorOf([&] { af::pinverse(withNan); }), AF_ERR_ARG);
}

TEST_P(Factorisations, BadArgumentsAreRefused) {
    const af::array wide(3, 4, f32);
    af::array first, second, third;
    EXPECT_EQ(errorOf([&] { af::inverse(wide); }), AF_ERR_SIZE);
    EXPECT_EQ(errorOf([&] { af::cholesky(first, wide); }), AF_ERR_SIZE);
    EXPECT_EQ(errorOf([&] { af::solve(wide, af::array(4, 1, f32)); }), AF_ERR_SIZE);
    EXPECT_EQ(errorOf([&] { af::solve(wide, wide, AF_MAT_SYM); }), AF_ERR_NOT_SUPPORTED);
    EXPECT_EQ(errorOf([&] { af::det<float>(af::array(3, 3, s32)); }), AF_ERR_ARG);
    EXPECT_EQ(errorOf([&] { af::det<float>(af::array(3, 3, 2, f32)); }), AF_ERR_BATCH);
    EXPECT_EQ(errorOf([&] { af::inverse(af::constant(1, 50000, 50000)); }), AF_ERR_SIZE);
    EXPECT_EQ(errorOf([&] { af::qr(first, second, third, af::constant(1, 50000, 2)); }),
              AF_ERR_SIZE);
}

BACKEND_SUITE(Norms);

TEST_P(Norms, EachKind) {
    const af::array a = upload(Reals({2, 2}, {3, -4, 5, 12}));
    EXPECT_NEAR(af::norm(a, AF_NORM_VECTOR_1), 24, 1e-5);
    EXPECT_NEAR(af::norm(a, AF_NORM_VECTOR_2), std::sqrt(194), 1e-5);
    EXPECT_NEAR(af::norm(a, AF_NORM_VECTOR_INF), 12, 1e-5);
    EXPECT_NEAR(af::norm(a, AF_NORM_VECTOR_P, 3), std::cbrt(27 + 64 + 125 + 1728), 1e-5);
    EXPECT_NEAR(af::norm(a, AF_NORM_MATRIX_1), 17, 1e-5);
    EXPECT_NEAR(af::norm(a, AF_NORM_MATRIX_INF), 16, 1e-5);
    EXPECT_NEAR(af::norm(a, AF_NORM_MATRIX_L_PQ, 2, 1), 5 + 13, 1e-5);
}

TEST_P(Norms, SquaresNeitherOverflowNorVanish) {
    EXPECT_NEAR(af::norm(upload(Reals(2, {3e30, 4e30}))) / 5e30, 1, 1e-6);
    EXPECT_NEAR(af::norm(upload(Reals(2, {3e-30, 4e-30}))) / 5e-30, 1, 1e-6);
    EXPECT_EQ(af::norm(upload(Reals(2, {0, 0}))), 0);
}

TEST_P(Norms, NanIsNotSkipped) {
    const af::array a = upload(Reals({2, 2}, {3, NAN, 5, 12}));
    for (const af::normType type : {AF_NORM_VECTOR_2, AF_NORM_VECTOR_INF, AF_NORM_MATRIX_1}) {
        EXPECT_TRUE(std::isnan(af::norm(a, type))) << type;
    }
}

}  // namespace
}  // namespace anyfire::test
