#include <af/internal.h>

#include "tests/cpp/values.hpp"

namespace anyfire::test {
namespace {

using af::seq;
using af::span;

// 0 3
// 1 4
// 2 5
af::array matrix() { return upload(Reals(af::dim4(3, 2), {0, 1, 2, 3, 4, 5})); }

}  // namespace

BACKEND_SUITE(Proxies);

TEST_P(Proxies, OneIndexFollowsAVectorAndFlattensAnythingElse) {
    const af::array m = matrix();
    EXPECT_TRUE(matches(m(seq(2, 4)), Reals(af::dim4(3), {2, 3, 4})));
    EXPECT_TRUE(matches(m(m > 3), Reals(af::dim4(2), {4, 5})));
    const af::array row = af::moddims(m, 1, 6);
    EXPECT_TRUE(matches(row(seq(4, af::end)), Reals(af::dim4(1, 2), {4, 5})));
    EXPECT_TRUE(matches(row(row > 3), Reals(af::dim4(1, 2), {4, 5})));
}

TEST_P(Proxies, AssignmentKeepsShapeAndTypeAndLeavesCopiesAlone) {
    af::array m = matrix().as(s32);
    const af::array before = m;
    m(4) = 9.75;
    m(m < 2) = -1;
    m(arrayOf({2, 5}, u32)) += arrayOf({0.5, 10.5});
    m(m > 100) = 0;
    EXPECT_EQ(m.type(), s32);
    EXPECT_TRUE(matches(m, Reals(af::dim4(3, 2), {-1, -1, 2, 3, 9, 15})));
    EXPECT_EQ(valuesOf(before), (Values{0, 1, 2, 3, 4, 5}));
}

TEST_P(Proxies, AssignmentStaysInPlace) {
    af::array m = matrix();
    const void* buffer = af::getRawPtr(m);
    m(0) = 7;
    m.col(1) += 1;
    m.row(1) = m.row(2);
    m.col(0) *= m.col(1);
    EXPECT_EQ(af::getRawPtr(m), buffer);
    EXPECT_EQ(valuesOf(m), (Values{28, 12, 12, 4, 6, 6}));
}

TEST_P(Proxies, OverlappingPartsReadBeforeTheyWrite) {
    af::array a = arrayOf({1, 2, 3, 4});
    a(seq(1, 3)) = a(seq(0, 2));
    EXPECT_EQ(valuesOf(a), (Values{1, 1, 2, 3}));
    a(span) = a(seq(3, 0, -1));
    EXPECT_EQ(valuesOf(a), (Values{3, 2, 1, 1}));
}

TEST_P(Proxies, PartsOfPartsWriteThrough) {
    af::array m = matrix();
    m.rows(1, 2).col(1) = 0;
    m.col(0).row(2) += 5;
    EXPECT_EQ(valuesOf(m), (Values{0, 1, 7, 3, 0, 0}));
}

TEST_P(Proxies, OutliveTheirIndices) {
    af::array m = matrix();
    auto corners = m(arrayOf({0, 5}, s32));
    auto copy = corners;
    copy = 8;
    EXPECT_EQ(valuesOf(corners), (Values{8, 8}));
    dim_t count = 0;
    ASSERT_EQ(af_get_elements(&count, corners.get()), AF_SUCCESS);
    EXPECT_EQ(count, 2);
}

TEST_P(Proxies, FailuresLeaveTheArrayIntactAndLeakNothing) {
    const size_t before = buffersInUse();
    {
        af::array m = matrix();
        EXPECT_EQ(errorOf([&] { m(seq(3)) = af::constant(1, 2); }), AF_ERR_SIZE);
        EXPECT_EQ(errorOf([&] { m(seq(7)) = 1; }), AF_ERR_SIZE);
        EXPECT_EQ(errorOf([&] { m.col(0) += af::constant(1, 2); }), AF_ERR_SIZE);
        EXPECT_EQ(errorOf([&] { m.col(0) *= af::complex(m.col(1)); }), AF_ERR_TYPE);
        EXPECT_EQ(errorOf([&] { m += af::constant(1, 2); }), AF_ERR_SIZE);
        EXPECT_EQ(errorOf([&] { m(m > 1).host<int>(); }), AF_ERR_TYPE);
        af::array order = m;
        EXPECT_EQ(errorOf([&] { af::sort(m, order, m, 7); }), AF_ERR_ARG);
        EXPECT_TRUE(matches(m, Reals(af::dim4(3, 2), {0, 1, 2, 3, 4, 5})));
        EXPECT_EQ(af::median<float>(m(seq(2))), 0.5);

        af::index reused = arrayOf({1}, u32);
        reused = af::index(arrayOf({2}, u32));
        EXPECT_EQ(m(reused).scalar<float>(), 2);
    }
    EXPECT_EQ(buffersInUse(), before);
}

TEST_P(Proxies, CopyWritesWhereOtherHandlesSeeIt) {
    af::array m = matrix();
    const af::array other = m;
    af::copy(m, arrayOf({8, 9}).T(), 1);
    EXPECT_EQ(valuesOf(other), (Values{0, 8, 2, 3, 9, 5}));
}

TEST_P(Proxies, GforMatchesAPlainLoop) {
    const af::array source = upload(seededIntegers(af::dim4(3, 4), 1, -9, 9));
    const af::array offsets = arrayOf({1, 2, 3});
    af::array batched = af::constant(0, 3, 4);
    af::array looped = batched;
    gfor(seq i, 3) {
        batched(span, i) = offsets;
        batched(span, i) +=
            af::max(source(span, i), offsets) * af::array(i) + (source(span, i) > offsets);
        batched(0, i) = 5;
    }
    for (int i = 0; i < 3; ++i) {
        looped(span, i) =
            offsets + af::max(source(span, i), offsets) * i + (source(span, i) > offsets);
        looped(0, i) = 5;
    }
    EXPECT_FALSE(af::gforGet());
    EXPECT_TRUE(matches(batched, download(looped)));
}

TEST_P(Proxies, BatchFuncEndsBroadcastingEvenIfItThrows) {
    const auto less = [](const af::array& a, const af::array& b) { return a < b; };
    EXPECT_EQ(valuesOf(af::batchFunc(matrix(), arrayOf({1, 4}).T(), less)),
              (Values{1, 0, 0, 1, 0, 0}));
    EXPECT_EQ(errorOf([&] { af::batchFunc(matrix(), arrayOf({1, 4}), less); }), AF_ERR_SIZE);
    EXPECT_FALSE(af::gforGet());
}

}  // namespace anyfire::test
