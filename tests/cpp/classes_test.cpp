#include <cstddef>
#include <cstring>
#include <sstream>
#include <thread>

#include "tests/cpp/values.hpp"

namespace anyfire::test {

// Programs built against ArrayFire's headers rely on these layouts.
static_assert(sizeof(af::array) == 8 && sizeof(af::array::array_proxy) == 8);
static_assert(sizeof(af::randomEngine) == 8 && sizeof(af::event) == 8);
static_assert(sizeof(af::dim4) == 32 && !std::is_trivially_copy_constructible_v<af::dim4>);
static_assert(sizeof(af::seq) == 40 && offsetof(af::seq, m_gfor) == 32);
static_assert(sizeof(af::index) == 32 && offsetof(af_index_t, isBatch) == 25);
static_assert(sizeof(af::exception) == 1040 && sizeof(af::timer) == 16);
static_assert(sizeof(af::half) == 2 && sizeof(af_dtype) == 4);

TEST(Dim4, CountsDimensionsAndElements) {
    EXPECT_EQ(af::dim4(1).ndims(), 1);
    EXPECT_EQ(af::dim4(1, 1, 2).ndims(), 3);
    EXPECT_EQ(af::dim4(0, 2).ndims(), 0);
    EXPECT_EQ(af::dim4(1 << 20, 1 << 20).elements(), 1LL << 40);
    EXPECT_EQ(af::dim4(2, 3) * af::dim4(4, 5) - af::dim4(1, 0, 0, 0), af::dim4(7, 15));
}

TEST(Seq, CountsItsValues) {
    EXPECT_EQ(af::seq(5).size, 5U);
    EXPECT_EQ(af::seq(9, 0, -4).size, 3U);
    EXPECT_EQ(af::seq(0, 0.3, 0.1).size, 4U);
    EXPECT_EQ(af::calcDim(af::seq(2, af::end).s, 10), 8);
    EXPECT_EQ(af::calcDim(af_span, 10), 10);
}

TEST(Seq, RefusesWhatCannotBeWalked) {
    EXPECT_EQ(errorOf([] { af::seq(3, 1); }), AF_ERR_ARG);
    EXPECT_EQ(errorOf([] { af::seq(1, 1, -1); }), AF_ERR_ARG);
    EXPECT_EQ(errorOf([] { af::seq(1, 3, 0); }), AF_ERR_ARG);
    EXPECT_EQ(errorOf([] { af::calcDim(af::seq(11).s, 10); }), AF_ERR_SIZE);
    EXPECT_EQ(errorOf([] { af::calcDim({0, af::NaN, 1}, 10); }), AF_ERR_ARG);
}

TEST(HostComplex, MixesWithRealsOnEitherSide) {
    const af::cfloat z(3, 4);
    EXPECT_EQ(1.0 - z, af::cfloat(-2, -4));
    EXPECT_EQ(25.0 / z, af::conj(z));
    EXPECT_EQ(z * af::cdouble(0, 1), af::cdouble(-4, 3));
    EXPECT_EQ(af::abs(z), 5);
}

TEST(HostComplex, ReadsWhatItPrints) {
    std::stringstream stream;
    stream << af::cdouble(1.5, -2) << " (3 4) (5,6) 7";
    for (const af::cdouble expected : {af::cdouble(1.5, -2), {3, 4}, {5, 6}, {7, 0}}) {
        af::cdouble z;
        ASSERT_TRUE(stream >> z);
        EXPECT_EQ(z, expected);
    }
    af::cfloat z;
    EXPECT_FALSE(std::istringstream("(1, 2") >> z);
}

TEST(Timer, NeverRunsBackwards) {
    const af::timer first = af::timer::start();
    af::timer::start();
    const double later = af::timer::stop();
    EXPECT_GE(later, 0);
    EXPECT_GE(af::timer::stop(first), later);
}

BACKEND_SUITE(ArrayObjects);

TEST_P(ArrayObjects, DefaultAndMovedFromAreEmpty) {
    af::array source = arrayOf({1, 2});
    af::array& alias = source;
    source = std::move(alias);
    const af::array target = std::move(source);
    EXPECT_EQ(valuesOf(target), (Values{1, 2}));
    // NOLINTNEXTLINE(bugprone-use-after-move): that state is what is tested
    for (const af::array& empty : {alias, af::array()}) {
        EXPECT_EQ(empty.dims(), af::dim4(0));
        EXPECT_EQ(empty.type(), f32);
    }
}

TEST_P(ArrayObjects, ThreadsAgreeOnTheHandleOfASharedEmptyArray) {
    const af::array shared;
    af_array seen = nullptr;
    std::thread other([&, backend = GetParam()] {
        af::setBackend(backend);
        seen = shared.get();
    });
    const af_array mine = shared.get();
    other.join();
    EXPECT_EQ(seen, mine);
}

TEST_P(ArrayObjects, ListsMustFillTheShape) {
    EXPECT_TRUE(matches(af::array(af::dim4(1, 2), {3, 4}), Reals(af::dim4(1, 2), {3, 4})));
    EXPECT_EQ(errorOf([] { af::array(af::dim4(2, 2), {1.F, 2.F}); }), AF_ERR_SIZE);
}

TEST_P(ArrayObjects, SequencesBecomeColumns) {
    EXPECT_EQ(valuesOf(af::seq(4, -1, -2)), (Values{4, 2, 0}));
    EXPECT_EQ(errorOf([] { valuesOf(af::span); }), AF_ERR_ARG);
}

TEST_P(ArrayObjects, ExceptionsCarryTheTextOfTheCError) {
    const af::array a = arrayOf({1, 2});
    af_array unused = nullptr;
    ASSERT_EQ(af_sum(&unused, a.get(), 7), AF_ERR_ARG);
    char* text = nullptr;
    af_get_last_error(&text, nullptr);
    try {
        af::sum(a, 7);
        ADD_FAILURE() << "nothing was thrown";
    } catch (const std::exception& error) {
        EXPECT_STREQ(error.what(), text);
    }
    af::freeHost(text);
}

TEST_P(ArrayObjects, OutputsMayBeInputs) {
    af::array values = arrayOf({3, 1, 2});
    af::array order;
    af::sort(values, order, values);
    EXPECT_EQ(valuesOf(values), (Values{1, 2, 3}));
    EXPECT_EQ(valuesOf(order), (Values{1, 2, 0}));
}

TEST_P(ArrayObjects, ChainedProductsMatchPairwiseOnes) {
    const af::array a = upload(seededIntegers(af::dim4(5, 2), 1, -3, 3));
    const af::array b = upload(seededIntegers(af::dim4(2, 6), 2, -3, 3));
    const af::array c = upload(seededIntegers(af::dim4(6, 1), 3, -3, 3));
    const af::array d = upload(seededIntegers(af::dim4(1, 4), 4, -3, 3));
    const af::array pairwise = af::matmul(af::matmul(af::matmul(a, b), c), d);
    EXPECT_TRUE(matches(af::matmul(a, b, c, d), download(pairwise)));
}

}  // namespace anyfire::test
