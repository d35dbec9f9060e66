#include <cmath>
#include <limits>

#include "tests/cpp/values.hpp"

namespace anyfire::test {

BACKEND_SUITE(ScalarOperands);

TEST_P(ScalarOperands, OperatorsPromoteIntegersButNotFloats) {
    for (const af::dtype type : {f16, f32, f64, c32, c64}) {
        const af::array a = af::constant(1, 2, type);
        EXPECT_EQ((a + 1).type(), type);
        EXPECT_EQ((0.5 * a).type(), type);
        EXPECT_EQ((a - 1ULL).type(), type);
        EXPECT_EQ((a * af::cdouble(0, 1)).type(), a.isdouble() ? c64 : c32);
    }
    const af::array bytes = af::constant(1, 2, u8);
    EXPECT_EQ((bytes + 1).type(), s32);
    EXPECT_EQ((bytes + true).type(), u8);
    EXPECT_EQ((bytes + 1L).type(), s64);
    EXPECT_EQ((bytes * 0.5).type(), f32);
    EXPECT_EQ((bytes > 0.5).type(), b8);
}

TEST_P(ScalarOperands, KeepTheirSideAndValue) {
    const af::array a = arrayOf({4, 8}, s32);
    EXPECT_EQ(valuesOf(af::join(0, 16 / a, a / 4, a + 'a', -a)),
              (Values{4, 2, 1, 2, 101, 105, -4, -8}));
}

TEST_P(ScalarOperands, CompoundAssignmentNarrowsTheResultAndNotTheScalar) {
    af::array halved = arrayOf({4, 6, 16777217 * 2}, s32);
    halved *= 0.5;
    EXPECT_EQ(halved.type(), s32);
    EXPECT_EQ(valuesOf(halved), (Values{2, 3, 16777217}));

    af::array bytes = arrayOf({200, 255}, u8);
    bytes /= 256;
    EXPECT_EQ(bytes.type(), u8);
    EXPECT_EQ(valuesOf(bytes), (Values{0, 0}));

    af::array part = arrayOf({4, 6, 8}, s32);
    part(af::seq(2)) /= 0.5;
    EXPECT_EQ(valuesOf(part), (Values{8, 12, 8}));
}

TEST_P(ScalarOperands, CompoundAssignmentWithAnArrayPromotes) {
    af::array a = arrayOf({1, 2}, s32);
    a += arrayOf({0.5, 0.25});
    EXPECT_EQ(a.type(), f32);
    EXPECT_EQ(valuesOf(a), (Values{1.5, 2.25}));
}

TEST_P(ScalarOperands, FunctionsKeepTheArraysType) {
    const af::array roots = af::pow(arrayOf({4, 9}, s32), 0.5);
    EXPECT_EQ(roots.type(), s32);
    EXPECT_EQ(valuesOf(roots), (Values{2, 3}));
    EXPECT_EQ(valuesOf(af::pow(arrayOf({-5}, s32), 2)), Values{25});
    EXPECT_EQ(valuesOf(af::mod(arrayOf({200}, u8), 256)), Values{200});
    EXPECT_EQ(valuesOf(af::rem(arrayOf({9}, s32), 2.5)), Values{1});
}

TEST_P(ScalarOperands, BoundsOutsideTheTypeDoNotWrap) {
    const af::array bytes = arrayOf({0, 100, 255}, u8);
    EXPECT_EQ(valuesOf(af::min(bytes, 300.0)), (Values{0, 100, 255}));
    EXPECT_EQ(valuesOf(af::max(-1, bytes)), (Values{0, 100, 255}));
    EXPECT_EQ(valuesOf(af::clamp(bytes, 1.5, af::Inf)), (Values{1, 100, 255}));
}

TEST_P(ScalarOperands, ScalarsOutsideHalfRangeStillScaleHalves) {
    const af::array scaled = arrayOf({1024}, f16) / 131072;
    EXPECT_EQ(scaled.type(), f16);
    EXPECT_EQ(valuesOf(scaled), Values{1.0 / 128});
}

TEST_P(ScalarOperands, SixtyFourBitIntegersNeverPassThroughDouble) {
    const long long big = (1LL << 53) + 1;
    af::array a{big - 1, big};
    EXPECT_EQ(af::max<long long>(a), big);
    EXPECT_EQ(af::sum<long long>(a), 2 * big - 1);
    EXPECT_EQ(af::count<int>(a == big), 1);
    EXPECT_EQ(af::max<long long>(af::min(a, af::Inf)), big);

    long long value = 0;
    unsigned position = 0;
    af::max(&value, &position, a);
    EXPECT_EQ(value, big);
    EXPECT_EQ(position, 1U);

    a(0) = big + 2;
    EXPECT_EQ(a.scalar<long long>(), big + 2);
    const auto top = std::numeric_limits<unsigned long long>::max();
    EXPECT_EQ(af::min<unsigned long long>(af::constant(top, 3)), top);
}

TEST_P(ScalarOperands, HalfConstantsKeepTheirValue) {
    af::half oneAndAHalf{};
    oneAndAHalf.data_ = 0x3e00;
    const af::array a = af::constant(oneAndAHalf, 2);
    EXPECT_EQ(valuesOf(a), (Values{1.5, 1.5}));
    EXPECT_EQ(af::mean<af::half>(a).data_, 0x3e00);
}

TEST_P(ScalarOperands, EmptyArraysKeepTheirShape) {
    const af::array empty(0, 3, s32);
    EXPECT_EQ((empty + 1).dims(), af::dim4(0, 3));
    EXPECT_EQ((1 < empty).type(), b8);
    EXPECT_EQ(af::constant(1, 0, 3).dims(), af::dim4(0, 3));
}

TEST_P(ScalarOperands, OverloadsOfVarianceAgree) {
    const af::array a = arrayOf({1, 3});
    EXPECT_EQ(af::var<double>(a, AF_VARIANCE_DEFAULT), 1);
    EXPECT_EQ(valuesOf(af::var(a, AF_VARIANCE_DEFAULT)), Values{1});
    EXPECT_EQ(valuesOf(af::var(a.T(), AF_VARIANCE_SAMPLE)), Values{2});
}

}  // namespace anyfire::test
