#include <climits>
#include <cmath>

#include "values.hpp"

namespace anyfire::test {
namespace {

constexpr double infinity = HUGE_VAL;

/// Evaluates them in as few programs as can be, since each program is compiled.
void evaluateTogether(const std::vector<af::array>& arrays) {
    std::vector<af_array> handles;
    for (const af::array& array : arrays) {
        handles.push_back(array.get());
    }
    ASSERT_EQ(af_eval_multiple(static_cast<int>(handles.size()), handles.data()), AF_SUCCESS);
}

BACKEND_SUITE(Arithmetic);

TEST_P(Arithmetic, OperandsPromoteToTheHigherType) {
    const std::vector<af::dtype> rising{b8,  s8,  u8,  s16, u16, s32, u32,
                                        s64, u64, f16, f32, f64, c32, c64};
    for (size_t low = 0; low < rising.size(); ++low) {
        for (size_t high = low; high < rising.size(); ++high) {
            const af::array a = af::constant(1, 3, rising[low]);
            const af::array b = af::constant(1, 3, rising[high]);
            const af::dtype wanted = rising[low] == f64 && rising[high] == c32 ? c64 : rising[high];
            EXPECT_EQ((a + b).type(), wanted);
            EXPECT_EQ((b / a).type(), wanted);
            EXPECT_EQ((a < b).type(), b8);
        }
    }
}

TEST_P(Arithmetic, MixedTypesBroadcast) {
    const af::array sum = arrayOf({1, 2, 3}) + arrayOf({10, 20}, s32).T();
    EXPECT_EQ(sum.type(), f32);
    EXPECT_TRUE(matches(sum, Reals({3, 2}, {11, 12, 13, 21, 22, 23})));
    EXPECT_EQ(errorOf([] { return arrayOf({1, 2, 3}) + arrayOf({1, 2}); }), AF_ERR_SIZE);
    EXPECT_EQ(errorOf([] { return arrayOf({1, 2}) < arrayOf({1, 2}).T(); }), AF_ERR_SIZE);
}

TEST_P(Arithmetic, EmptyOperandsKeepShapeAndTypeRules) {
    const af::array none(af::dim4(0, 3), s32);
    const af::array cases[] = {none + none, none > none,  af::sin(none),    af::isNaN(none),
                               !none,       none.as(c32), af::complex(none)};
    const af::dtype types[] = {s32, b8, f32, b8, b8, c32, c32};
    for (size_t index = 0; index < std::size(cases); ++index) {
        EXPECT_EQ(cases[index].dims(), af::dim4(0, 3)) << index;
        EXPECT_EQ(cases[index].type(), types[index]) << index;
    }
}

TEST_P(Arithmetic, IntegerResultsAreExactAndNeverTrap) {
    const af::array a = arrayOf({-7, 1, INT_MIN, -5, 27}, s32);
    const af::array b = arrayOf({3, 0, -1, 2, 3}, s32);
    af::array halved = a;
    halved *= 0.5;
    const std::vector<af::array> results{a / b, a % b, af::rem(a, b), af::pow(a, b), halved};
    evaluateTogether(results);
    EXPECT_TRUE(holds(results[0], {-2, 0, INT_MIN, -2, 9}));
    EXPECT_TRUE(holds(results[1], {-1, 1, 0, -1, 0}));
    EXPECT_TRUE(holds(results[2], {-1, 1, 0, -1, 0}));
    EXPECT_TRUE(holds(results[3], {-343, 1, 0, 25, 19683}));
    EXPECT_TRUE(holds(results[4], {-3, 0, INT_MIN / 2, -2, 13}));
    EXPECT_EQ(halved.type(), s32);
}

TEST_P(Arithmetic, IntegerRootsTruncateTheExactRoot) {
    const af::array values = arrayOf({27, 26, 1e9, 1e9 - 1, 0, 125, 9}, s32);
    const af::array degrees = arrayOf({3, 3, 3, 3, 2, 3, 1}, s32);
    EXPECT_TRUE(holds(af::root(degrees, values), {3, 2, 1000, 999, 0, 5, 9}));
    EXPECT_TRUE(holds(af::pow(arrayOf({4, 9}, s32), 0.5), {2, 3}));
    EXPECT_TRUE(holds(af::pow(arrayOf({27, 26, 1000, 1e9}, s32), 1.0 / 3), {3, 2, 10, 1000}));
}

TEST_P(Arithmetic, NarrowTypesWrap) {
    const af::array bytes = arrayOf({200, 1}, u8);
    const af::array truths = arrayOf({1, 0}, b8);
    const std::vector<af::array> results{bytes + bytes, (truths + truths).as(s32), bytes + 100};
    evaluateTogether(results);
    EXPECT_TRUE(holds(results[0], {144, 2}));
    EXPECT_TRUE(holds(results[1], {2, 0}));
    EXPECT_TRUE(holds(results[2], {300, 101}));
}

TEST_P(Arithmetic, EveryCastInAChainCounts) {
    const std::vector<af::array> results{
        arrayOf({0.1}).as(f16).as(f32), arrayOf({16777217}, s32).as(f32).as(s32),
        arrayOf({256}, s64).as(b8), arrayOf({0.5}).as(b8), arrayOf({0.5}) && arrayOf({256}, s64)};
    evaluateTogether(results);
    EXPECT_TRUE(holds(results[0], {0.0999755859375}));
    EXPECT_TRUE(holds(results[1], {16777216}));
    EXPECT_TRUE(holds(results[2], {1}));
    EXPECT_TRUE(holds(results[3], {1}));
    EXPECT_TRUE(holds(results[4], {1}));
}

TEST_P(Arithmetic, ShortcutsForConstantsKeepTheBits) {
    const Reals host = seeded(64, 1, -1e3, 1e3);
    const af::array x = upload(host);
    const std::vector<af::array> results{x / 8, x / 3, af::pow(x, 2)};
    evaluateTogether(results);
    const auto at = [&](const Point& point) { return static_cast<float>(host[point]); };
    EXPECT_TRUE(matches(results[0], tabulate(64, [&](const Point& p) { return at(p) / 8; })));
    EXPECT_TRUE(matches(results[1], tabulate(64, [&](const Point& p) { return at(p) / 3; })));
    EXPECT_TRUE(matches(results[2], tabulate(64, [&](const Point& p) { return at(p) * at(p); })));
}

TEST_P(Arithmetic, APowerIsTheSameForAStoredExponent) {
    Reals host = seeded(64, 1, -30, 30);
    std::ranges::copy(std::vector<double>{0, -0.0, INFINITY, -INFINITY, NAN}, host.values.begin());
    const af::array x = upload(host);
    for (const double exponent : {-1.0, 0.5, 1.0, 2.0, 3.0, 4.0, 2.5}) {
        const Reals exponents = tabulate(64, [&](const Point&) { return exponent; });
        const Reals expected =
            tabulate(64, [&](const Point& p) { return std::pow(host[p], exponent); });
        const af::array ofConstant = af::pow(x, exponent);
        EXPECT_TRUE(matches(ofConstant, expected, 1e-6)) << exponent;
        EXPECT_TRUE(matches(af::pow(x, upload(exponents)), download(ofConstant))) << exponent;
    }
}

TEST_P(Arithmetic, RemaindersSignsAndBounds) {
    const af::array a = arrayOf({5, -0.0, -4, NAN});
    const af::array three = arrayOf({3, 3, 3, 3});
    const std::vector<af::array> results{af::mod(a, three), af::rem(a, three),
                                         af::sign(a + 0 * three), af::min(a, three),
                                         af::clamp(a, -1.0, 1.0)};
    evaluateTogether(results);
    EXPECT_TRUE(holds(results[0], {2, 0, -1, NAN}));
    EXPECT_TRUE(holds(results[1], {-1, 0, -1, NAN}));
    EXPECT_TRUE(holds(results[2](af::seq(3)), {0, 0, 1}));
    EXPECT_TRUE(holds(results[3], {3, 0, -4, 3}));
    EXPECT_TRUE(holds(results[4], {1, 0, -1, -1}));
}

TEST_P(Arithmetic, RealFunctionsMatchTheHost) {
    struct Case {
        af::array (*device)(const af::array&);
        double (*host)(double);
    };
    const Case cases[] = {{af::sigmoid, [](double x) { return 1 / (1 + std::exp(-x)); }},
                          {af::factorial, [](double x) { return std::tgamma(x + 1); }},
                          {af::pow2, std::exp2},
                          {af::cbrt, std::cbrt},
                          {af::expm1, std::expm1},
                          {af::log1p, std::log1p},
                          {af::log2, std::log2},
                          {af::log10, std::log10},
                          {af::erf, std::erf},
                          {af::erfc, std::erfc},
                          {af::lgamma, std::lgamma},
                          {af::round, std::round},
                          {af::trunc, std::trunc},
                          {af::floor, std::floor},
                          {af::ceil, std::ceil},
                          {af::rsqrt, [](double x) { return 1 / std::sqrt(x); }}};
    const Reals host = seeded(50, 2, 0.1, 4);
    const af::array x = upload(host);
    std::vector<af::array> results;
    for (const Case& one : cases) {
        results.push_back(one.device(x));
    }
    evaluateTogether(results);
    for (size_t index = 0; index < results.size(); ++index) {
        const auto expected = [&](const Point& point) { return cases[index].host(host[point]); };
        EXPECT_TRUE(matches(results[index], tabulate(host.dims, expected), 1e-5)) << index;
    }
}

TEST_P(Arithmetic, WrongTypesGetArrayFiresCodes) {
    const af::array z = af::constant(1, 2, c32);
    const af::array whole = af::constant(1, 2, s32);
    EXPECT_EQ(errorOf([&] { return z.as(f32); }), AF_ERR_TYPE);
    EXPECT_EQ(errorOf([&] { return z % z; }), AF_ERR_TYPE);
    EXPECT_EQ(errorOf([&] { return af::floor(z); }), AF_ERR_ARG);
    EXPECT_EQ(errorOf([&] { return af::atan2(whole, whole); }), AF_ERR_NOT_SUPPORTED);
    EXPECT_EQ(errorOf([&] { return whole.as(f32) & whole; }), AF_ERR_TYPE);
}

BACKEND_SUITE(ComplexNumbers);

Complexes complexColumn(std::vector<Complex> values) {
    const af::dim4 dims(static_cast<dim_t>(values.size()));
    return {dims, std::move(values)};
}

TEST_P(ComplexNumbers, FunctionsMatchTheHostAlsoOnBranchCuts) {
    struct Case {
        const char* name;
        af::array (*device)(const af::array&);
        Complex (*host)(const Complex&);
    };
#define CASE(name)                                                     \
    {                                                                  \
#name, af::name, [](const Complex& z) { return std::name(z); } \
    }
    const Case cases[] = {CASE(sqrt), CASE(exp),  CASE(log),   CASE(sin),   CASE(cos),
                          CASE(tan),  CASE(asin), CASE(acos),  CASE(atan),  CASE(sinh),
                          CASE(cosh), CASE(tanh), CASE(asinh), CASE(acosh), CASE(atanh)};
#undef CASE
    std::vector<Complex> points = seededComplex(24, 3).values;
    for (const double zero : {0.0, -0.0}) {
        for (const double far : {-3.0, -0.5, 0.5, 3.0, 30.0}) {
            points.insert(points.end(), {{far, zero}, {zero, far}});
        }
    }
    const af::array z = upload(complexColumn(points));
    std::vector<af::array> results;
    for (const Case& one : cases) {
        results.push_back(one.device(z));
    }
    evaluateTogether(results);
    for (size_t index = 0; index < results.size(); ++index) {
        Complexes expected = complexColumn(points);
        for (Complex& value : expected.values) {
            value = cases[index].host(value);
        }
        EXPECT_TRUE(matches(results[index], expected, 1e-5)) << cases[index].name;
    }
}

TEST_P(ComplexNumbers, NothingOverflowsOnTheWayToAFiniteAnswer) {
    const std::vector<Complex> points{{3e37, 4e37}, {-3e-30, 4e-30}, {3e38, -1e38}};
    const af::array z = upload(complexColumn(points));
    const af::array half =
        upload(complexColumn({points[0] / 2.0, points[1] / 2.0, points[2] / 4.0}));
    const std::vector<af::array> results{half / z, af::abs(z), af::sqrt(z)};
    evaluateTogether(results);
    EXPECT_TRUE(matches(results[0], complexColumn({0.5, 0.5, 0.25}), 1e-6));
    const Reals lengths = download(results[1]);
    const Complexes roots = downloadComplex(results[2]);
    for (size_t index = 0; index < points.size(); ++index) {
        EXPECT_NEAR(lengths.values[index] / std::abs(points[index]), 1, 1e-6);
        EXPECT_LT(std::abs(roots.values[index] / std::sqrt(points[index]) - 1.0), 1e-6);
    }
}

TEST_P(ComplexNumbers, ArithmeticPowersAndOrder) {
    const Complexes a = complexColumn({{1, 2}, {-3, 0.5}, {0, 0}, {0, 0}});
    const Complexes b = complexColumn({{0.5, -1}, {0.25, 2}, {2, 1}, {0, 0}});
    const af::array x = upload(a);
    const af::array y = upload(b);
    const std::vector<af::array> results{x * y - x,     af::pow(x, y), af::pow(x, 3),
                                         af::max(x, y), x < y,         x == y};
    evaluateTogether(results);
    Complexes product = a;
    Complexes cube = a;
    for (size_t index = 0; index < a.values.size(); ++index) {
        const Complex z = a.values[index];
        product.values[index] = z * b.values[index] - z;
        cube.values[index] = z * z * z;
    }
    EXPECT_TRUE(matches(results[0], product, 1e-6));
    EXPECT_TRUE(matches(results[1],
                        complexColumn({std::pow(a.values[0], b.values[0]),
                                       std::pow(a.values[1], b.values[1]), 0, 1}),
                        1e-5));
    EXPECT_TRUE(matches(results[2], cube, 1e-5));
    EXPECT_TRUE(matches(results[3], complexColumn({a.values[0], a.values[1], b.values[2], 0})));
    EXPECT_TRUE(holds(results[4], {0, 0, 1, 0}));
    EXPECT_TRUE(holds(results[5], {0, 0, 0, 1}));
}

TEST_P(ComplexNumbers, ARealFactorLeavesAnInfinitePartAlone) {
    const Complex doubled = downloadComplex(upload(complexColumn({{infinity, 1}})) * 2).values[0];
    EXPECT_EQ(doubled, Complex(infinity, 2));
}

}  // namespace
}  // namespace anyfire::test
