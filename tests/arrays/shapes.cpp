#include "values.hpp"

namespace anyfire::test {
namespace {

BACKEND_SUITE(Shapes);

TEST_P(Shapes, ArraysMadeFromAShape) {
    const af::dim4 dims(3, 4, 2);
    EXPECT_TRUE(matches(af::range(dims, 1), tabulate(dims, [](const Point& p) { return p[1]; })));
    EXPECT_TRUE(
        matches(af::identity(dims), tabulate(dims, [](const Point& p) { return p[0] == p[1]; })));
    EXPECT_TRUE(matches(af::iota({2, 2}, {2, 1, 2}),
                        tabulate({4, 2, 2}, [](const Point& p) { return p[0] % 2 + 2 * p[1]; })));
}

TEST_P(Shapes, SixtyFourBitConstantsAreExact) {
    const long long odd = (1LL << 53) + 1;
    const af::array constant = af::constant(odd, 1, s64);
    EXPECT_EQ(constant.scalar<long long>(), odd);
    EXPECT_EQ(af::select(arrayOf({0}, b8), constant, odd + 2).scalar<long long>(), odd + 2);
}

TEST_P(Shapes, ATruthConstantIsNeverNarrowedToZero) {
    EXPECT_EQ(af::constant(5, 1, b8).scalar<char>(), 5);
    EXPECT_EQ(af::constant(256, 1, b8).scalar<char>(), 1);
    EXPECT_EQ(af::constant(0.5, 1, b8).scalar<char>(), 1);
}

TEST_P(Shapes, JoinInterleavesShortColumns) {
    const Reals top = seededIntegers({3, 70}, 1, -9, 9);
    const Reals middle = seededIntegers({1, 70}, 2, -9, 9);
    const Reals bottom = seededIntegers({2, 70}, 3, -9, 9);
    const af::array joined = af::join(0, upload(top), af::array(), upload(middle), upload(bottom));
    EXPECT_TRUE(matches(joined, tabulate({6, 70}, [&](const Point& p) {
                            if (p[0] < 3) {
                                return top.values[p[0] + 3 * p[1]];
                            }
                            return p[0] == 3 ? middle.values[p[1]]
                                             : bottom.values[p[0] - 4 + 2 * p[1]];
                        })));
}

TEST_P(Shapes, JoinSkipsEmptyPartsAndChecksTheOthers) {
    const Reals left = seeded({3, 2, 2}, 1);
    const Reals right = seeded({3, 4, 2}, 2);
    const af::array joined = af::join(1, upload(left), af::array(), upload(right));
    EXPECT_TRUE(matches(joined, tabulate({3, 6, 2}, [&](const Point& p) {
                            return p[1] < 2 ? left[p] : right[{p[0], p[1] - 2, p[2], 0}];
                        })));
    EXPECT_EQ(errorOf([&] { af::join(0, upload(left), upload(right)); }), AF_ERR_SIZE);
    EXPECT_EQ(errorOf([&] { af::join(1, upload(left), upload(right, s32)); }), AF_ERR_ARG);
}

TEST_P(Shapes, DiagonalsOfRectangularMatricesAreWhole) {
    const af::array wide = upload(counting({2, 4}));
    EXPECT_TRUE(holds(af::diag(wide, 0), {0, 3}));
    EXPECT_TRUE(holds(af::diag(wide, 2), {4, 7}));
    EXPECT_TRUE(holds(af::diag(wide, -1), {1}));
    EXPECT_TRUE(af::diag(wide, 9).isempty());
    EXPECT_TRUE(
        matches(af::diag(arrayOf({5, 6}), 1, false), Reals({3, 3}, {0, 0, 0, 5, 0, 0, 0, 6, 0})));
    EXPECT_TRUE(
        matches(af::diag(arrayOf({5, 6}), -1, false), Reals({3, 3}, {0, 5, 0, 0, 0, 6, 0, 0, 0})));
}

TEST_P(Shapes, Triangles) {
    const Reals host = seeded({3, 5, 2}, 3);
    EXPECT_TRUE(matches(af::lower(upload(host)), tabulate(host.dims, [&](const Point& p) {
                            return p[0] >= p[1] ? host[p] : 0;
                        })));
    EXPECT_TRUE(matches(af::upper(upload(host), true), tabulate(host.dims, [&](const Point& p) {
                            return p[0] < p[1] ? host[p] : p[0] == p[1];
                        })));
}

TEST_P(Shapes, EachBorderPads) {
    const auto padded = [](af::borderType border) {
        return af::pad(arrayOf({1, 2, 3}), {2, 0, 0, 0}, {3, 0, 0, 0}, border);
    };
    EXPECT_TRUE(holds(padded(AF_PAD_ZERO), {0, 0, 1, 2, 3, 0, 0, 0}));
    EXPECT_TRUE(holds(padded(AF_PAD_SYM), {2, 1, 1, 2, 3, 3, 2, 1}));
    EXPECT_TRUE(holds(padded(AF_PAD_CLAMP_TO_EDGE), {1, 1, 1, 2, 3, 3, 3, 3}));
    EXPECT_TRUE(holds(padded(AF_PAD_PERIODIC), {2, 3, 1, 2, 3, 1, 2, 3}));
    EXPECT_TRUE(matches(af::pad(arrayOf({1, 2}), {0, 1, 0, 0}, {1, 0, 0, 0}, AF_PAD_ZERO),
                        Reals({3, 2}, {0, 0, 0, 1, 2, 0})));
}

TEST_P(Shapes, OneLazyArrayReadThroughTwoViews) {
    const af::array v = af::range(3) + 1;
    EXPECT_TRUE(matches(af::tile(v.T(), 3, 1) + af::tile(v, 1, 3),
                        tabulate({3, 3}, [](const Point& p) { return p[0] + p[1] + 2; })));
}

TEST_P(Shapes, ShiftAlongTheOnlyLongDim) {
    EXPECT_TRUE(matches(af::shift(arrayOf({1, 2, 3}).T(), 0, 1), Reals({1, 3}, {3, 1, 2})));
}

TEST_P(Shapes, EmptyArraysFollowTheShapeRules) {
    const af::array none(af::dim4(0, 3), s16);
    EXPECT_EQ(af::tile(af::array(af::dim4(1, 0, 1)), 1, 1, 2).dims(), af::dim4(1, 0, 2));
    EXPECT_EQ(none.T().dims(), af::dim4(3, 0, 1));
    EXPECT_EQ(af::reorder(none, 2, 0, 1).dims(), af::dim4(1, 0, 3));
    EXPECT_EQ(af::join(1, none, none).dims(), af::dim4(0, 6));
    EXPECT_EQ(none.copy().dims(), af::dim4(0, 3));
    EXPECT_EQ(none(af::span, 1).dims(), af::dim4(0, 1));
    EXPECT_EQ(af::select(none > 0, none, none).type(), s16);
    EXPECT_EQ(af::lookup(arrayOf({1, 2}, s16), af::array()).type(), s16);
}

TEST_P(Shapes, InPlaceCallsLeaveCopiesAlone) {
    af::array turned = upload(counting({2, 2}));
    af::array replaced = turned;
    const af::array kept = turned;
    af::transposeInPlace(turned);
    af::replace(replaced, kept > 1, -1.0);
    EXPECT_TRUE(matches(turned, Reals({2, 2}, {0, 2, 1, 3})));
    EXPECT_TRUE(matches(replaced, Reals({2, 2}, {-1, -1, 2, 3})));
    EXPECT_TRUE(matches(kept, counting({2, 2})));
}

TEST_P(Shapes, CoordinatesPastThirtyTwoBits) {
    const dim_t length = (dim_t{1} << 32) + 8;
    const af::array numbers = af::range(af::dim4(length), 0, s64);
    EXPECT_EQ(numbers.elements(), length);
    const af::array corners =
        af::diag(af::moddims(numbers, 2, length / 2), static_cast<int>(1U << 30));
    EXPECT_TRUE(holds(corners, {2147483648.0, 2147483651.0}));
    EXPECT_TRUE(holds(af::diag(af::moddims(af::flip(numbers, 0), 2, length / 2)),
                      {length - 1.0, length - 4.0}));
}

}  // namespace
}  // namespace anyfire::test
