#include <algorithm>

#include "tests/algorithms/rows.hpp"

namespace anyfire::test {
namespace {

BACKEND_SUITE(Reductions);

double least(const Row& row) { return *std::min_element(row.begin(), row.end()); }
double greatest(const Row& row) { return *std::max_element(row.begin(), row.end()); }
double nonZeros(const Row& row) {
    return double(row.size() - std::count(row.begin(), row.end(), 0));
}
double productOf(const Row& row) {
    return std::accumulate(row.begin(), row.end(), 1.0, std::multiplies<>());
}

TEST_P(Reductions, AlongEachDim) {
    const Reals host = seededIntegers({33, 19, 17, 18}, 1, -1, 2);
    const af::array a = upload(host);
    for (int dim = 0; dim < 4; ++dim) {
        SCOPED_TRACE(dim);
        af::array sum = af::sum(a, dim), product = af::product(a, dim), count = af::count(a, dim);
        af::array min = af::min(a, dim), max = af::max(a, dim);
        af::eval(sum, product, count, min, max);
        EXPECT_TRUE(matches(sum, reduceRows(host, dim, sumOf)));
        EXPECT_TRUE(matches(product, reduceRows(host, dim, productOf)));
        EXPECT_TRUE(matches(count, reduceRows(host, dim, nonZeros)));
        EXPECT_TRUE(matches(min, reduceRows(host, dim, least)));
        EXPECT_TRUE(matches(max, reduceRows(host, dim, greatest)));
    }
}

TEST_P(Reductions, ResultTypesHoldForEveryLength) {
    const std::vector<std::array<af::dtype, 3>> inputSumProduct{
        {b8, u32, b8},   {s8, s32, s32},  {u8, u32, u32},  {s16, s32, s32}, {u16, u32, u32},
        {f16, f32, f32}, {s64, s64, s64}, {u64, u64, u64}, {f64, f64, f64}};
    for (const auto& [type, sumType, productType] : inputSumProduct) {
        const af::array empty = upload(Reals({0, 1, 3}), type);
        for (int dim = 0; dim < 3; ++dim) {
            EXPECT_EQ(af::sum(empty, dim).type(), sumType);
            EXPECT_EQ(af::product(empty, dim).type(), productType);
            EXPECT_EQ(af::min(empty, dim).type(), type);
            EXPECT_EQ(af::count(empty, dim).type(), u32);
            EXPECT_EQ(af::anyTrue(empty, dim).type(), b8);
            EXPECT_EQ(af::accum(empty, dim).type(), sumType);
            EXPECT_EQ(af::sum(empty, dim).dims(), af::dim4(0, 1, dim == 2 ? 1 : 3));
        }
    }
}

TEST_P(Reductions, RowsOfOneAreStillReduced) {
    const af::array a = upload(column({5, 0, NAN}));
    af::array count = af::count(a, 1), any = af::anyTrue(a, 1), all = af::allTrue(a, 1);
    af::array sum = af::sum(a, 1, 9), min = af::min(a, 1);
    af::eval(count, any, all, sum, min);
    EXPECT_EQ(count.type(), u32);
    EXPECT_TRUE(matches(count, column({1, 0, 1})));
    EXPECT_TRUE(matches(any, column({1, 0, 1})));
    EXPECT_TRUE(matches(all, column({1, 0, 1})));
    EXPECT_TRUE(matches(sum, column({5, 0, 9})));
    EXPECT_TRUE(matches(min, column({5, 0, INFINITY})));
}

TEST_P(Reductions, WholeEmptyArray) {
    const af::array empty;
    EXPECT_EQ(af::sum<float>(empty), 0);
    EXPECT_EQ(af::product<float>(empty), 1);
    EXPECT_TRUE(af::allTrue<bool>(empty));
    EXPECT_FALSE(af::anyTrue<bool>(empty));
    EXPECT_EQ(errorOf([&] { af::min<float>(empty); }), AF_ERR_ARG);
}

TEST_P(Reductions, LongSumsDoNotStall) {
    constexpr dim_t count = dim_t{1} << 25;
    const af::array ones = af::constant(1, count);
    ones.eval();
    EXPECT_EQ(af::sum<double>(ones), count);
    EXPECT_EQ(af::mean<double>(ones), 1);
    EXPECT_NEAR(af::accum(ones)(count - 1).scalar<float>(), count, count * 1e-6);
}

TEST_P(Reductions, NoOtherLongTotalStalls) {
    constexpr dim_t count = dim_t{1} << 25;
    const af::array rows = af::constant(1, 2, count);
    rows.eval();
    const af::array row = rows.row(1);
    const auto last = [](const af::array& totals) { return totals(af::end).scalar<float>(); };
    EXPECT_EQ(last(af::sum(rows, 1)), count);
    EXPECT_NEAR(last(af::accum(rows, 1)), count, count * 1e-6);
    EXPECT_NEAR(af::norm(af::flat(row)), std::sqrt(count), 1e-2);

    af::array keys, totals;
    af::sumByKey(keys, totals, af::constant(0, count, s32), row, 1);
    EXPECT_NEAR(last(totals), count, count * 1e-6);

    const af::array alternating = af::tile(upload(column({1, 3})), count / 2);
    EXPECT_NEAR(af::var<double>(alternating, AF_VARIANCE_POPULATION), 1, 1e-6);
}

TEST_P(Reductions, CountPassesThirtyOneBits) {
    constexpr dim_t count = (dim_t{1} << 31) + 8;
    const af::array ones = af::tile(upload(column(Row(8, 1)), u8), 1, count / 8);
    EXPECT_EQ(af::count<double>(ones), count);
}

TEST_P(Reductions, WideIntegersStayExact) {
    const long long big = 1LL << 53;
    const long long host[] = {big, big + 1};
    const af::array a(2, host);
    long long value = 0;
    unsigned place = 0;
    af::max(&value, &place, a);
    EXPECT_EQ(value, big + 1);
    EXPECT_EQ(place, 1U);
    EXPECT_EQ(af::sum<long long>(a), 2 * big + 1);
    EXPECT_EQ(af::median<long long>(a + 1), big + 1);
    EXPECT_EQ(af::median<long long>(-(a + 1)), -big - 1);
}

TEST_P(Reductions, PlacesFollowTheTieRuleAndSkipNaN) {
    const af::array a = upload(Reals({5, 2}, {NAN, 1, 7, 1, 7, NAN, NAN, NAN, NAN, NAN}));
    af::array min, minPlace, max, maxPlace;
    af::min(min, minPlace, a, 0);
    af::max(max, maxPlace, a, 0);
    af::eval(min, minPlace, max, maxPlace);
    EXPECT_TRUE(matches(min, Reals({1, 2}, {1, INFINITY})));
    EXPECT_TRUE(matches(minPlace, Reals({1, 2}, {3, 0})));
    EXPECT_TRUE(matches(max, Reals({1, 2}, {7, -INFINITY})));
    EXPECT_TRUE(matches(maxPlace, Reals({1, 2}, {2, 0})));
}

TEST_P(Reductions, PlaceInAViewCountsWithinIt) {
    Reals host({9, 9});
    host[{4, 3}] = 5;
    host[{0, 0}] = 8;
    float value = 0;
    unsigned place = 0;
    af::max(&value, &place, upload(host)(af::seq(2, 6), af::seq(1, 7)));
    EXPECT_EQ(value, 5);
    EXPECT_EQ(place, 2U + 2 * 5);
}

TEST_P(Reductions, RaggedMaxLooksAtAPrefix) {
    const af::array a = upload(Reals({3, 4}, {1, 2, 9, -3, -2, -1, 4, 5, 6, 7, 9, 8}));
    af::array max, place;
    af::max(max, place, a, upload(Reals({1, 4}, {2, 1, 0, 99}), u32), 0);
    af::eval(max, place);
    EXPECT_TRUE(matches(max, Reals({1, 4}, {2, -3, 4, 9})));
    EXPECT_TRUE(matches(place, Reals({1, 4}, {1, 0, 0, 1})));
}

TEST_P(Reductions, ComplexNumbers) {
    const Complexes host = seededComplex(7, 2);
    const auto& z = host.values;
    const auto smaller = [](Complex a, Complex b) { return std::abs(a) < std::abs(b); };
    const auto only = [](Complex value) { return Complexes(1, {value}); };
    const af::array a = upload(host);
    EXPECT_TRUE(matches(af::sum(a), only(std::accumulate(z.begin(), z.end(), Complex())), 1e-6));
    EXPECT_TRUE(matches(af::product(a),
                        only(std::accumulate(z.begin(), z.end(), Complex(1), std::multiplies<>())),
                        1e-6));
    EXPECT_TRUE(matches(af::max(a), only(*std::max_element(z.begin(), z.end(), smaller))));
}

TEST_P(Reductions, ByKeyTakesEachRun) {
    const af::array keys = upload(column({4, 4, 1, 4, 4, 4}), s32);
    const af::array values = upload(Reals({2, 6}, {1, 0, 2, NAN, 3, 1, 4, 1, 5, 0, 6, 1}));
    af::array runs, totals;
    af::sumByKey(runs, totals, keys, values, 1, 10);
    EXPECT_TRUE(matches(runs, column({4, 1, 4})));
    EXPECT_TRUE(matches(totals, Reals({2, 3}, {3, 10, 3, 1, 15, 2})));
    af::allTrueByKey(runs, totals, keys, values, 1);
    EXPECT_EQ(totals.type(), b8);
    EXPECT_TRUE(matches(totals, Reals({2, 3}, {1, 0, 1, 1, 1, 0})));
    EXPECT_EQ(errorOf([&] { af::sumByKey(runs, totals, keys, values, 0); }), AF_ERR_ARG);
}

TEST_P(Reductions, BadArgumentsLeaveTheOutputAlone) {
    const af::array a = upload(column({1, 2}));
    af_array out = nullptr;
    double real = 7;
    EXPECT_EQ(af_sum(&out, a.get(), 4), AF_ERR_ARG);
    EXPECT_EQ(af_imin(&out, nullptr, a.get(), 0), AF_ERR_ARG);
    EXPECT_EQ(af_imin_all(&real, nullptr, nullptr, a.get()), AF_ERR_ARG);
    EXPECT_EQ(af_sum_all(nullptr, nullptr, a.get()), AF_ERR_ARG);
    EXPECT_EQ(out, nullptr);
    EXPECT_EQ(real, 7);
}

}  // namespace
}  // namespace anyfire::test
