#include <algorithm>

#include "tests/algorithms/rows.hpp"

namespace anyfire::test {
namespace {

BACKEND_SUITE(Statistics);

double meanOf(const Row& row) { return sumOf(row) / double(row.size()); }

double varianceOf(Row row) {
    const double mean = meanOf(row);
    for (double& value : row) {
        value = (value - mean) * (value - mean);
    }
    return meanOf(row);
}

double medianOf(Row row) {
    std::sort(row.begin(), row.end());
    return (row[(row.size() - 1) / 2] + row[row.size() / 2]) / 2;
}

TEST_P(Statistics, AlongADim) {
    const Reals host = seeded({41, 30}, 1);
    const af::array a = upload(host);
    for (const int dim : {0, 1}) {
        af::array mean, variance;
        af::meanvar(mean, variance, a, af::array(), AF_VARIANCE_POPULATION, dim);
        af::eval(mean, variance);
        EXPECT_TRUE(matches(mean, reduceRows(host, dim, meanOf), 1e-6));
        EXPECT_TRUE(matches(variance, reduceRows(host, dim, varianceOf), 1e-6));
        EXPECT_TRUE(matches(af::median(a, dim), reduceRows(host, dim, medianOf), 1e-7));
    }
}

TEST_P(Statistics, EveryFormOfVarianceAgrees) {
    const af::array a = upload(column({1, 3}));
    for (const auto& [bias, expected] : {std::pair{AF_VARIANCE_DEFAULT, 1.0},
                                         {AF_VARIANCE_POPULATION, 1.0},
                                         {AF_VARIANCE_SAMPLE, 2.0}}) {
        EXPECT_EQ(af::var(a, bias, 0).scalar<float>(), expected);
        EXPECT_EQ(af::var<float>(a, bias), expected);
        EXPECT_EQ(af::cov(a, a, bias).scalar<float>(), expected);
        EXPECT_FLOAT_EQ(af::stdev<float>(a, bias), std::sqrt(expected));
    }
    EXPECT_EQ(errorOf([&] { af::var(a, af_var_bias(3), 0); }), AF_ERR_ARG);
}

TEST_P(Statistics, WeightsCountAsRepeats) {
    const af::array a = upload(column({1, 2, 6}));
    const af::array weights = upload(column({3, 0, 1}));
    const Row repeated{1, 1, 1, 6};
    EXPECT_FLOAT_EQ(af::mean<float>(a, weights), meanOf(repeated));
    EXPECT_FLOAT_EQ(af::var<float>(a, weights), varianceOf(repeated));
    EXPECT_FLOAT_EQ(af::var(a, weights, 0).scalar<float>(), varianceOf(repeated));
    EXPECT_EQ(errorOf([&] { af::mean(a, upload(column({1, 2})), 0); }), AF_ERR_ARG);
}

TEST_P(Statistics, AccurateFarFromZero) {
    Reals host = seededIntegers(1 << 20, 2, 0, 3);
    for (double& value : host.values) {
        value = 1e6 + value / 16;
    }
    const af::array a = upload(host);
    const double variance = varianceOf(host.values);
    EXPECT_NEAR(af::var<double>(a, AF_VARIANCE_POPULATION), variance, variance * 1e-4);
    EXPECT_NEAR(af::corrcoef<double>(a, upload(seeded(host.dims, 3, 1e3, 1e3 + 1))), 0, 1e-2);
}

TEST_P(Statistics, NothingOverflowsOnTheWay) {
    const af::array huge = upload(column({3e38, 3e38}));
    EXPECT_FLOAT_EQ(af::mean<float>(huge), 3e38F);
    EXPECT_FLOAT_EQ(af::median(huge).scalar<float>(), 3e38F);
    EXPECT_EQ(af::median<double>(upload(column({INT32_MAX, INT32_MAX - 1}), s32)), INT32_MAX - 0.5);
    EXPECT_EQ(af::mean<float>(upload(column({60000, 60000}), f16)), 60000);
}

TEST_P(Statistics, CorrelationOfAKnownPair) {
    const af::array x = upload(column({1, 2, 3, 4}));
    EXPECT_NEAR(af::corrcoef<double>(x, upload(column({1, 3, 2, 4}))), 0.8, 1e-6);
}

TEST_P(Statistics, VarianceOfLongRowsSurvivesAnOffsetAndAnOutlyingFirstElement) {
    const Reals host = tabulate({2, 20'000}, [](const Point& p) {
        return p[0] == 1 && p[1] == 0 ? -3e7 : 1e7 + static_cast<double>(p[1] % 3);
    });
    const af::array variance = af::var(upload(host), AF_VARIANCE_POPULATION, 1);
    EXPECT_TRUE(matches(variance, reduceRows(host, 1, varianceOf), 1e-6));
}

TEST_P(Statistics, LargeIntegersAreNotRoundedBeforeTheyAreCentred) {
    const af::array steps = af::range(af::dim4(10), 0, s32);
    const af::array times = steps + 1'700'000'000;
    EXPECT_EQ(af::var(times, AF_VARIANCE_POPULATION, 0).scalar<float>(), 8.25F);
    EXPECT_EQ(af::cov(times, steps, AF_VARIANCE_POPULATION).scalar<float>(), 8.25F);
    EXPECT_NEAR(af::corrcoef<double>(times, steps), 1, 1e-12);
    EXPECT_NEAR(af::corrcoef<double>(steps * 1e20F, steps.as(f32)), 1, 1e-6);
}

TEST_P(Statistics, ComplexVarianceMeasuresDistance) {
    EXPECT_TRUE(matches(af::var(upload(Complexes(2, {{0, 1}, {0, -1}})), AF_VARIANCE_DEFAULT, 0),
                        Complexes(1, {1})));
}

TEST_P(Statistics, ResultTypes) {
    for (const auto& [type, expected] : {std::pair{u8, f32}, {s32, f32}, {s64, f64}, {f16, f16}}) {
        const af::array empty = upload(Reals({0, 2}), type);
        EXPECT_EQ(af::mean(empty, 0).type(), expected);
        EXPECT_EQ(af::stdev(empty, AF_VARIANCE_DEFAULT, 1).type(), expected);
    }
    EXPECT_EQ(af::median(upload(column({1, 2}), s32), 1).type(), f32);
}

TEST_P(Statistics, HistogramCountsEachMatrix) {
    Reals host = seeded({50, 40, 3}, 4, -1, 9);
    host.values[7] = NAN;
    host.values[8] = 1e30;
    Reals expected({16, 1, 3});
    forEachPoint(host.dims, [&](const Point& point) {
        const double bin = std::isnan(host[point]) ? 0 : std::clamp(host[point] * 2, 0.0, 15.0);
        ++expected[{dim_t(bin), 0, point[2]}];
    });
    const af::array counts = af::histogram(upload(host), 16, 0, 8);
    EXPECT_EQ(counts.type(), u32);
    EXPECT_TRUE(matches(counts, expected));
    EXPECT_EQ(errorOf([&] { af::histogram(counts, 0, 0, 1); }), AF_ERR_ARG);
}

}  // namespace
}  // namespace anyfire::test
