// Scans, differences, sorts and sets.
#include <algorithm>

#include "tests/algorithms/rows.hpp"

namespace anyfire::test {
namespace {

BACKEND_SUITE(Scans);
BACKEND_SUITE(Sorts);

Row runningSums(Row row) {
    std::partial_sum(row.begin(), row.end(), row.begin());
    return row;
}

Row differences(Row row) {
    std::adjacent_difference(row.begin(), row.end(), row.begin());
    return {row.begin() + 1, row.end()};
}

bool ranksBelow(double a, double b) { return std::isnan(b) ? !std::isnan(a) : a < b; }

Row sortedPlaces(const Row& row, bool ascending) {
    Row places(row.size());
    std::iota(places.begin(), places.end(), 0);
    std::stable_sort(places.begin(), places.end(), [&](double i, double j) {
        return ranksBelow(row[size_t(ascending ? i : j)], row[size_t(ascending ? j : i)]);
    });
    return places;
}

Row sorted(const Row& row, bool ascending) {
    Row values;
    for (const double place : sortedPlaces(row, ascending)) {
        values.push_back(row[size_t(place)]);
    }
    return values;
}

TEST_P(Scans, AccumulateAlongEachDim) {
    const Reals host = seededIntegers({37, 5, 3, 4}, 1, -9, 9);
    for (int dim = 0; dim < 4; ++dim) {
        EXPECT_TRUE(matches(af::accum(upload(host), dim), mapRows(host, dim, runningSums)));
    }
}

TEST_P(Scans, ExclusiveOnesStartFromTheIdentityEvenInRowsOfOne) {
    const af::array a = upload(column({3, 1, 2}));
    EXPECT_TRUE(matches(af::scan(a, 0, AF_BINARY_MIN, false), column({INFINITY, 3, 1})));
    EXPECT_TRUE(matches(af::scan(a, 1, AF_BINARY_MUL, false), column({1, 1, 1})));
    EXPECT_EQ(errorOf([&] { af::scan(a, 0, af_binary_op(9)); }), AF_ERR_ARG);
}

TEST_P(Scans, StartAfreshAtEachKeyAndColumn) {
    const af::array keys = upload(Reals({3, 2}, {1, 1, 2, 2, 2, 2}), s32);
    const af::array values = upload(Reals({3, 2}, {1, 2, 3, 4, 5, 6}));
    EXPECT_TRUE(matches(af::scanByKey(keys, values), Reals({3, 2}, {1, 3, 3, 4, 9, 15})));
}

TEST_P(Scans, ComplexProductsByKey) {
    const Complexes host = seededComplex(11, 2);
    const Reals keys = column({0, 0, 0, 0, 0, 0, 0, 1, 2, 2, 2});
    Complexes expected(11);
    for (size_t i = 0; i < 11; ++i) {
        const bool continues = i > 0 && keys.values[i] == keys.values[i - 1];
        expected.values[i] = continues ? expected.values[i - 1] * host.values[i - 1] : 1;
    }
    EXPECT_TRUE(matches(af::scanByKey(upload(keys, s32), upload(host), 0, AF_BINARY_MUL, false),
                        expected, 1e-6));
}

TEST_P(Scans, WhereCountsInDenseOrder) {
    EXPECT_TRUE(
        matches(af::where(upload(Reals({2, 3}, {0, 2, NAN, 0, 0, -1}))), column({1, 2, 5})));
    const af::array none = af::where(upload(Reals({2, 3})));
    EXPECT_TRUE(none.isempty());
    EXPECT_EQ(none.type(), u32);
}

TEST_P(Scans, Differences) {
    const Reals host = seededIntegers({6, 7}, 3, -9, 9);
    const af::array a = upload(host, s16);
    EXPECT_TRUE(matches(af::diff1(a, 0), mapRows(host, 0, differences)));
    EXPECT_TRUE(matches(af::diff2(a, 1), mapRows(mapRows(host, 1, differences), 1, differences)));
    EXPECT_EQ(af::diff1(a, 2).dims(), af::dim4(6, 7, 0));
    EXPECT_EQ(af::diff1(a, 2).type(), s16);
    EXPECT_TRUE(matches(af::diff1(upload(column({0, 1, 0}), b8)).as(s8), column({1, -1})));
}

TEST_P(Scans, GradientIsOneSidedAtTheEdges) {
    af::array down, across;
    af::grad(down, across, upload(column({1, 4, 9, 16})));
    af::eval(down, across);
    EXPECT_TRUE(matches(down, column({3, 4, 6, 7})));
    EXPECT_TRUE(matches(across, column({0, 0, 0, 0})));
}

TEST_P(Sorts, AreStableAlongAnyDimWithNaNOnTop) {
    Reals host = seededIntegers({13, 4, 9}, 4, -3, 3);
    host.values[5] = host.values[200] = NAN;
    host.values[6] = INFINITY;
    for (const int dim : {0, 2}) {
        for (const bool up : {true, false}) {
            af::array values, places;
            af::sort(values, places, upload(host), dim, up);
            EXPECT_TRUE(matches(values, mapRows(host, dim, [&](Row r) { return sorted(r, up); })));
            EXPECT_TRUE(
                matches(places, mapRows(host, dim, [&](Row r) { return sortedPlaces(r, up); })));
        }
    }
}

TEST_P(Sorts, ByKeyCarriesComplexValues) {
    af::array keys, values;
    af::sort(keys, values, upload(column({2, 0, 1})),
             upload(Complexes(3, {{1, 2}, {3, 4}, {5, 6}})));
    EXPECT_TRUE(matches(values, Complexes(3, {{3, 4}, {5, 6}, {1, 2}})));
    EXPECT_EQ(errorOf([&] { af::sort(values); }), AF_ERR_TYPE);
    EXPECT_EQ(errorOf([&] { af::sort(keys, 4); }), AF_ERR_ARG);
}

TEST_P(Sorts, EmptyArraysKeepShapeAndType) {
    af::array values, places;
    af::sort(values, places, upload(Reals({0, 3}), f64));
    EXPECT_EQ(values.dims(), af::dim4(0, 3));
    EXPECT_EQ(values.type(), f64);
    EXPECT_EQ(places.type(), u32);
}

TEST_P(Sorts, TopKIsTheStartOfASort) {
    constexpr int k = 5;
    for (const dim_t length : {40, 203, 9001}) {
        Reals host = seededIntegers({length, 2}, 5, 0, 3000);
        host[{length - 1, 0}] = -1;
        host[{17, 1}] = NAN;
        for (const bool up : {true, false}) {
            const auto first = [&](const auto& sort) {
                return mapRows(host, 0, [&](const Row& row) {
                    Row all = sort(row, up);
                    all.resize(k);
                    return all;
                });
            };
            af::array values, places;
            af::topk(values, places, upload(host), k, 0, up ? AF_TOPK_MIN : AF_TOPK_MAX);
            EXPECT_TRUE(matches(values, first(sorted)));
            EXPECT_TRUE(matches(places, first(sortedPlaces)));
        }
    }
}

TEST_P(Sorts, Sets) {
    const af::array a = upload(column({3, NAN, 1, 3, NAN, 2}));
    const af::array b = upload(column({5, 3, 3, 1}));
    EXPECT_TRUE(matches(af::setUnique(a), column({1, 2, 3, NAN})));
    EXPECT_TRUE(matches(af::setUnion(a, b), column({1, 2, 3, 5, NAN})));
    EXPECT_TRUE(matches(af::setIntersect(a, b), column({1, 3})));
    EXPECT_TRUE(matches(af::setUnion(af::array(), b), column({1, 3, 5})));
    EXPECT_EQ(errorOf([] { af::setUnique(upload(Reals({2, 2}))); }), AF_ERR_ARG);
}

}  // namespace
}  // namespace anyfire::test
