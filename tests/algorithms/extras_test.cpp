#include <anyfire/extras.h>

#include <numbers>

#include "tests/algorithms/rows.hpp"

namespace anyfire::test {
namespace {

BACKEND_SUITE(Extras);

TEST_P(Extras, ScatterAddSumsRepeatsAndSkipsBadIndices) {
    const Reals host({2, 3}, {1, 1, 2, 2, 3, 3});
    const af::array base = upload(host);
    const af::array values = upload(Reals({2, 5}, {10, 20, 30, 40, 50, 60, 70, 80, 90, 100}));
    EXPECT_TRUE(matches(scatterAdd(base, upload(column({2, 0, 2, 3, -1}), s32), values, 1),
                        Reals({2, 3}, {31, 41, 2, 2, 63, 83})));
    EXPECT_TRUE(matches(base, host));
    EXPECT_EQ(errorOf([&] { scatterAdd(base, upload(column({0, 1})), values, 1); }), AF_ERR_SIZE);
}

TEST_P(Extras, ScatterAddBroadcastsAndConverts) {
    const af::array indices = upload(column({1, NAN, 1, 4294967296.0, 2}));
    const af::array counts = scatterAdd(upload(Reals(3), u8), indices, af::constant(2, 1));
    EXPECT_EQ(counts.type(), u8);
    EXPECT_TRUE(matches(counts, column({0, 4, 2})));
}

TEST_P(Extras, ScatterAddKeepsSubnormalNumbers) {
    constexpr double tiny = 0x1p-140;
    const af::array base = upload(column({0, tiny, tiny, tiny}));
    const af::array indices = upload(column({0, 0, 1, 2, 3}), s32);
    const af::array sums = scatterAdd(base, indices, upload(column({tiny, tiny, 0, tiny, 1})));
    EXPECT_TRUE(matches(sums, column({2 * tiny, tiny, 2 * tiny, 1})));
}

/// The defining series, with the integral of its tail.
double polygammaBySeries(int order, double x) {
    constexpr int terms = 20000;
    const long double end = x + terms - 0.5L;
    long double sum = order == 0 ? -std::log(end) : std::pow(end, -order) / order;
    sum -= (order + 1) / 24.0L * std::pow(end, -order - 2);
    for (int k = terms - 1; k >= 0; --k) {
        sum += std::pow(static_cast<long double>(x) + k, -order - 1);
    }
    return double((order % 2 == 1 ? 1 : -1) * std::tgamma(order + 1) * sum);
}

TEST_P(Extras, PolygammaMatchesItsSeries) {
    const Row points{-7.25, -0.625, 0.125, 0.5, 1, 2.5, 9, 14, 40, 90};
    for (const auto& [type, tolerance] : {std::pair{f32, 5e-6}, {f64, 1e-13}}) {
        for (const int order : {0, 1, 4, 20}) {
            const Row got = download(polygamma(order, upload(column(points), type))).values;
            for (size_t i = 0; i < points.size(); ++i) {
                EXPECT_NEAR(got[i] / polygammaBySeries(order, points[i]), 1, tolerance)
                    << "order " << order << " at " << points[i];
            }
        }
    }
}

TEST_P(Extras, PolygammaAtSpecialPoints) {
    using std::numbers::egamma;
    using std::numbers::pi;
    const af::array x = upload(column({1, 0, -2, INFINITY, NAN}));
    EXPECT_TRUE(matches(digamma(x), column({-egamma, -INFINITY, NAN, INFINITY, NAN}), 1e-6));
    EXPECT_TRUE(matches(polygamma(1, x), column({pi * pi / 6, INFINITY, INFINITY, 0, NAN}), 1e-6));
    EXPECT_EQ(errorOf([&] { polygamma(-1, x); }), AF_ERR_ARG);
}

}  // namespace
}  // namespace anyfire::test
