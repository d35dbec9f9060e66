#include <cmath>

#include "tests/linalg/reference.hpp"

namespace anyfire::test {
namespace {

BACKEND_SUITE(Products);

constexpr af::matProp ways[] = {AF_MAT_NONE, AF_MAT_TRANS, AF_MAT_CTRANS};

TEST_P(Products, EveryTranspositionOfBlocksAndVectors) {
    const af::dim4 sizes[] = {{7, 5, 6}, {7, 1, 6}, {1, 5, 6}, {1, 1, 9}, {4, 3, 1}};
    for (const af::dtype type : libraryTypes()) {
        for (const af::dim4& size : sizes) {
            const Complexes a = sample({size[0], size[2]}, type, 1);
            const Complexes b = sample({size[2], size[1]}, type, 2);
            for (const af::matProp left : ways) {
                for (const af::matProp right : ways) {
                    const af::array result =
                        af::matmul(uploadAsBlock(transposed(a, left), type),
                                   uploadAsBlock(transposed(b, right), type), left, right);
                    EXPECT_TRUE(matches(result, product(a, b), toleranceOf(type)))
                        << type << ", " << size << ", options " << left << " and " << right;
                }
            }
        }
    }
}

TEST_P(Products, ViewsOfAnyLayout) {
    for (const af::dtype type : libraryTypes()) {
        const af::array a = upload(sample({12, 12}, type, 3), type);
        const af::array views[] = {a.T(),          a.H(), af::flip(a, 0),
                                   af::flip(a, 1), a * 2, af::tile(a.col(3), 1, 12)};
        for (const af::array& view : views) {
            const af::array result = af::matmul(view, view, AF_MAT_NONE, AF_MAT_CTRANS);
            const Complexes host = downloadComplex(view);
            EXPECT_TRUE(matches(result, product(host, transposed(host)), toleranceOf(type)));
        }
    }
}

TEST_P(Products, BatchesBroadcast) {
    const af::dim4 batches[] = {{1, 1}, {3, 1}, {1, 2}, {3, 2}};
    for (const af::dim4& left : batches) {
        for (const af::dim4& right : batches) {
            const Complexes a = sample({4, 6, left[0], left[1]}, f32, 4);
            const Complexes b = sample({6, 5, right[0], right[1]}, f32, 5);
            EXPECT_TRUE(
                matches(af::matmul(uploadAsBlock(a, f32), upload(b, f32)), product(a, b), 1e-5))
                << left << " by " << right;
        }
    }
}

TEST_P(Products, ManySmallMatrices) {
    const Complexes a = sample({2, 2, 70000}, f32, 6);
    const af::array matrices = upload(a, f32);
    EXPECT_TRUE(matches(af::matmul(matrices, matrices), product(a, a), 1e-5));
}

// CLBlast may pad the short sides, so OpenCL takes these in parts.
TEST_P(Products, OneVeryLongSide) {
    constexpr dim_t length = 1'100'001;
    const af::array wide = af::floor(af::randu(2, length) * 2);
    const af::array tall = wide.T().copy();
    const af::array twice = 2 * af::identity(2, 2);
    EXPECT_TRUE(af::allTrue<bool>(af::matmul(twice, wide) == 2 * wide));
    EXPECT_TRUE(af::allTrue<bool>(af::matmulNT(twice, tall) == 2 * wide));
    EXPECT_TRUE(af::allTrue<bool>(af::matmul(tall, twice) == 2 * tall));
    EXPECT_TRUE(af::allTrue<bool>(af::matmulTN(wide, twice) == 2 * tall));
    const af::array ones = af::sum(wide, 1);
    EXPECT_TRUE(af::allTrue<bool>(af::diag(af::matmul(wide, tall)) == ones));
    EXPECT_TRUE(af::allTrue<bool>(af::diag(af::matmulTT(tall, wide)) == ones));
}

TEST_P(Products, SinglePrecisionKeepsAllItsBits) {
    // TF32 would round this to 1.
    const float justAboveOne = 1 + 0x1p-20F;
    const af::array result =
        af::matmul(af::constant(justAboveOne, 256, 256), af::identity(256, 256));
    EXPECT_TRUE(matches(result, tabulate({256, 256}, [&](const Point&) { return justAboveOne; })));
}

TEST_P(Products, NarrowTypesAreSummedInSinglePrecision) {
    const af::array ones = upload(tabulate({4096, 2}, [](const Point&) { return 1; }), f16);
    const af::array halves = af::matmulTN(ones, ones);
    EXPECT_EQ(halves.type(), f16);
    EXPECT_TRUE(matches(halves, Reals({2, 2}, {4096, 4096, 4096, 4096})));

    const af::array bytes = upload(Reals({2, 1}, {100, -100}), s8);
    EXPECT_EQ(af::matmulTN(bytes, bytes).type(), f32);
    EXPECT_TRUE(matches(af::matmulTN(bytes, bytes), Reals(1, {20000})));
}

TEST_P(Products, GemmAddsIntoAnOperandOfItsOwn) {
    const Complexes a = sample({6, 6}, c64, 7);
    const Complex alpha(2, -1);
    const Complex beta(0.5, 3);
    Complexes expected = product(a, a);
    forEachPoint(a.dims, [&](const Point& p) { expected[p] = alpha * expected[p] + beta * a[p]; });

    const af::array c = upload(a, c64);
    const af::array earlier = c + 0;
    af_array out = c.get();
    ASSERT_EQ(af_gemm(&out, AF_MAT_NONE, AF_MAT_NONE, &alpha, out, out, &beta), AF_SUCCESS);
    EXPECT_TRUE(matches(c, expected, 1e-12));
    EXPECT_TRUE(matches(earlier, a));
}

TEST_P(Products, GemmWritesOnlyItsPartOfALargerArray) {
    const float one = 1;
    const Complexes a = sample({3, 3, 2, 2}, f32, 12);
    const Complexes square = product(a, a);
    // With three planes, the part's matrices are not evenly spaced.
    for (const dim_t planes : {2, 3}) {
        Complexes expected = sample({8, 7, planes, 2}, f32, 13);
        const af::array whole = upload(expected, f32);
        forEachPoint(a.dims, [&](const Point& p) {
            expected[{1 + p[0], 2 * p[1], p[2], p[3]}] += square[p];
        });
        const af_seq ranges[] = {{1, 3, 1}, {0, 4, 2}, {0, 1, 1}, af_span};
        af_array part = nullptr;
        ASSERT_EQ(af_index(&part, whole.get(), 4, ranges), AF_SUCCESS);
        const af::array owner(part);
        const af::array factor = upload(a, f32);
        ASSERT_EQ(af_gemm(&part, AF_MAT_NONE, AF_MAT_NONE, &one, factor.get(), factor.get(), &one),
                  AF_SUCCESS);
        EXPECT_TRUE(matches(whole, expected, 1e-5)) << planes;
    }
}

TEST_P(Products, WithBetaZeroTheOutputIsNotRead) {
    const float one = 1;
    const float zero = 0;
    for (const dim_t columns : {1, 3}) {
        const Complexes a = sample({3, 3}, f32, 8);
        const Complexes b = sample({3, columns}, f32, 9);
        const Reals poison = tabulate(b.dims, [](const Point&) { return NAN; });
        const af::array c = upload(poison);
        upload(poison);  // leaves NaN in the pool, where the product will be made
        af_array out = c.get();
        ASSERT_EQ(af_gemm(&out, AF_MAT_NONE, AF_MAT_NONE, &one, upload(a, f32).get(),
                          upload(b, f32).get(), &zero),
                  AF_SUCCESS);
        EXPECT_TRUE(matches(c, product(a, b), 1e-5));
    }
}

TEST_P(Products, AnEmptyInnerSizeGivesZeros) {
    EXPECT_TRUE(matches(af::matmul(af::array(3, 0, f32), af::array(0, 2, f32)), Reals({3, 2})));
}

TEST_P(Products, DotConjugatesWhatItIsAskedTo) {
    const Complexes a = sample(100, c64, 10);
    const Complexes b = sample(100, c64, 11);
    EXPECT_TRUE(matches(af::dot(upload(a, c64), upload(b, c64), AF_MAT_CONJ),
                        product(transposed(a), b), 1e-12));
    const af::array column = upload(Reals(3, {1, 2, 3}));
    EXPECT_EQ(af::dot<float>(column, column), 14);
}

TEST_P(Products, BadArgumentsAreRefused) {
    const af::array a(3, 4, f32);
    const af::array batch(4, 4, 2, f32);
    EXPECT_EQ(errorOf([&] { af::matmul(a, a); }), AF_ERR_SIZE);
    EXPECT_EQ(errorOf([&] { af::matmulNT(a, af::array(3, 4, f64)); }), AF_ERR_DIFF_TYPE);
    EXPECT_EQ(errorOf([&] { af::matmul(a, a, AF_MAT_CONJ); }), AF_ERR_NOT_SUPPORTED);
    EXPECT_EQ(errorOf([&] { af::matmul(batch, af::array(4, 4, 3, f32)); }), AF_ERR_BATCH);
    EXPECT_EQ(errorOf([&] { af::matmulNT(a.as(s32), a.as(s32)); }), AF_ERR_TYPE);
    EXPECT_EQ(errorOf([&] { af::dot(a, a); }), AF_ERR_BATCH);

    const af::array longColumn = af::constant(1, af::dim4(dim_t{1} << 31));
    EXPECT_EQ(errorOf([&] { af::matmulTN(longColumn, longColumn); }), AF_ERR_SIZE);

    const float one = 1;
    af_array out = a.get();
    EXPECT_EQ(af_gemm(&out, AF_MAT_NONE, AF_MAT_TRANS, &one, out, out, &one), AF_ERR_SIZE);
    EXPECT_EQ(af_gemm(&out, AF_MAT_NONE, AF_MAT_TRANS, nullptr, out, out, &one), AF_ERR_ARG);
}

}  // namespace
}  // namespace anyfire::test
