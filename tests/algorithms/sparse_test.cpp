#include "tests/algorithms/rows.hpp"

namespace anyfire::test {
namespace {

BACKEND_SUITE(Sparse);

// 0 0 0 0
// 1 0 2 0
// 0 0 0 0
// 3 4 0 0
// 0 0 0 0
const Reals example({5, 4}, {0, 1, 0, 3, 0, 0, 0, 0, 4, 0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0});

af::array make(const Row& values, const Row& rows, const Row& columns, af_storage format) {
    return af::sparse(5, 4, upload(column(values)), upload(column(rows), s32),
                      upload(column(columns), s32), format);
}

void expectParts(const af::array& matrix, const Row& values, const Row& rows, const Row& columns) {
    EXPECT_TRUE(matches(af::sparseGetValues(matrix), column(values)));
    EXPECT_TRUE(matches(af::sparseGetRowIdx(matrix), column(rows)));
    EXPECT_TRUE(matches(af::sparseGetColIdx(matrix), column(columns)));
}

Reals combined(const Reals& a, const Reals& b, const std::function<double(double, double)>& op) {
    return tabulate(a.dims, [&](const Point& p) { return op(a[p], b[p]); });
}

TEST_P(Sparse, ConvertsBetweenFormats) {
    const af::array csr = af::sparse(upload(example));
    const af::array coo = af::sparse(upload(example), AF_STORAGE_COO);
    for (const af::array& matrix : {csr, af::sparseConvertTo(coo, AF_STORAGE_CSR)}) {
        expectParts(matrix, {1, 2, 3, 4}, {0, 0, 2, 2, 4, 4}, {0, 2, 0, 1});
        EXPECT_TRUE(matches(af::dense(matrix), example));
    }
    for (const af::array& matrix : {coo, af::sparseConvertTo(csr, AF_STORAGE_COO)}) {
        expectParts(matrix, {1, 3, 4, 2}, {1, 3, 3, 1}, {0, 0, 1, 2});
        EXPECT_TRUE(matches(af::dense(matrix), example));
    }
    const af::array csc = make({1, 3, 4, 2}, {1, 3, 3, 1}, {0, 2, 3, 4, 4}, AF_STORAGE_CSC);
    EXPECT_TRUE(matches(af::dense(csc), example));
}

TEST_P(Sparse, RepeatedPlacesAddUp) {
    const af::array coo = make({4, 1, 2, 1, 2}, {3, 3, 1, 1, 3}, {1, 0, 2, 0, 0}, AF_STORAGE_COO);
    EXPECT_TRUE(matches(af::dense(coo), example));
}

TEST_P(Sparse, AMatrixOfZerosWorksEverywhere) {
    const af::array zeros = af::sparse(upload(Reals({5, 4})));
    EXPECT_EQ(af::sparseGetNNZ(zeros), 0);
    EXPECT_TRUE(matches(af::dense(af::sparseConvertTo(zeros, AF_STORAGE_COO)), Reals({5, 4})));
    EXPECT_TRUE(matches(af::dense(zeros + af::sparse(upload(example))), example));
    EXPECT_TRUE(matches(af::matmul(zeros, upload(seeded({4, 2}, 1))), Reals({5, 2})));
}

TEST_P(Sparse, Arithmetic) {
    const af::array a = af::sparse(upload(example));
    const Reals other = seededIntegers({5, 4}, 2, -1, 1);
    const af::array b = upload(other);
    EXPECT_TRUE(matches(af::dense(a - af::sparse(b)), combined(example, other, std::minus<>())));
    EXPECT_TRUE(matches(b - a, combined(other, example, std::minus<>())));
    EXPECT_TRUE(matches(af::dense(a * b), combined(example, other, std::multiplies<>())));
    EXPECT_TRUE(matches(af::sparseGetValues(a / 2), column({0.5, 1, 1.5, 2})));
    EXPECT_EQ(errorOf([&] { return b / a; }), AF_ERR_NOT_SUPPORTED);
    EXPECT_EQ(errorOf([&] { return a + upload(Reals({4, 4})); }), AF_ERR_SIZE);
}

TEST_P(Sparse, ProductsWithDenseMatrices) {
    Complexes left = seededComplex({23, 23}, 3);
    for (Complex& value : left.values) {
        value = value.real() > 0.5 ? value : 0;
    }
    const Complexes right = seededComplex({23, 3}, 4);
    const af::array csr = af::sparse(upload(left));
    for (const auto option : {AF_MAT_NONE, AF_MAT_CTRANS}) {
        Complexes expected(right.dims);
        forEachPoint({23, 3, 23}, [&](const Point& p) {
            const Complex factor =
                option == AF_MAT_NONE ? left[{p[0], p[2]}] : std::conj(left[{p[2], p[0]}]);
            expected[{p[0], p[1]}] += factor * right[{p[2], p[1]}];
        });
        for (const af::array& matrix : {csr, af::sparseConvertTo(csr, AF_STORAGE_COO)}) {
            EXPECT_TRUE(matches(af::matmul(matrix, upload(right), option), expected, 1e-5));
        }
    }
}

// One call of cuSPARSE writes no result for so many.
TEST_P(Sparse, ProductsWithAMillionColumns) {
    const af::array twice = af::sparse(2 * af::identity(2, 2));
    const af::array right = af::randu(2, 1'100'001);
    for (const af::matProp way : {AF_MAT_NONE, AF_MAT_TRANS}) {
        EXPECT_TRUE(af::allTrue<bool>(af::matmul(twice, right, way) == 2 * right));
    }
}

TEST_P(Sparse, LongTransposedSumsKeepTheirTerms) {
    constexpr dim_t rows = 1 << 20;
    for (const af_storage format : {AF_STORAGE_CSR, AF_STORAGE_COO}) {
        const af::array ones = af::sparse(af::constant(1, rows), format);
        const af::array total = af::matmul(ones, af::constant(0.1, rows), AF_MAT_TRANS);
        EXPECT_FLOAT_EQ(total.scalar<float>(), 0.1F * rows);
    }
}

TEST_P(Sparse, BadIndicesAreRefused) {
    EXPECT_EQ(errorOf([] { make({1}, {5}, {0}, AF_STORAGE_COO); }), AF_ERR_ARG);
    EXPECT_EQ(errorOf([] { make({1}, {0}, {-1}, AF_STORAGE_COO); }), AF_ERR_ARG);
    EXPECT_EQ(errorOf([] { make({1}, {0, 1, 0, 1, 1, 1}, {0}, AF_STORAGE_CSR); }), AF_ERR_ARG);
    EXPECT_EQ(errorOf([] { make({1}, {0, 1, 1, 1, 1, 2}, {0}, AF_STORAGE_CSR); }), AF_ERR_ARG);
    EXPECT_EQ(errorOf([] { make({1}, {0, 1}, {0}, AF_STORAGE_CSR); }), AF_ERR_SIZE);
    EXPECT_EQ(errorOf([] { af::sparseGetNNZ(upload(example)); }), AF_ERR_ARG);
}

TEST_P(Sparse, WritingToItsPartsLeavesItAlone) {
    af::array columns = upload(column({0, 2, 0, 1}), s32);
    const af::array csr = af::sparse(5, 4, upload(column({1, 2, 3, 4})),
                                     upload(column({0, 0, 2, 2, 4, 4}), s32), columns);
    const int wild[] = {1 << 30, 1 << 30, 1 << 30, 1 << 30};
    columns.write(wild, sizeof wild);
    af::sparseGetColIdx(csr).write(wild, sizeof wild);
    EXPECT_TRUE(matches(af::sparseGetColIdx(csr), column({0, 2, 0, 1})));
}

}  // namespace
}  // namespace anyfire::test
