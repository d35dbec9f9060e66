#include <algorithm>

#include "tests/algorithms/rows.hpp"

namespace anyfire::test {
namespace {

BACKEND_SUITE(Interpolation);
BACKEND_SUITE(Filters);
BACKEND_SUITE(Windows);

TEST_P(Interpolation, EachMethodInOneDim) {
    const af::array squares = upload(column({0, 1, 4, 9, 16}));
    const af::array at = upload(column({-0.1, 0, 1.5, 2.25, 4, 4.1, NAN}));
    const auto expect = [&](af_interp_type method, double first, double second) {
        EXPECT_TRUE(matches(af::approx1(squares, at, method, -7),
                            column({-7, 0, first, second, 16, -7, -7}), 1e-6))
            << method;
    };
    expect(AF_INTERP_NEAREST, 4, 4);
    expect(AF_INTERP_LOWER, 1, 4);
    expect(AF_INTERP_LINEAR, 2.5, 5.25);
    expect(AF_INTERP_LINEAR_COSINE, 2.5, 4 + 5 * (1 - std::sqrt(0.5)) / 2);
    expect(AF_INTERP_CUBIC_SPLINE, 1.5 * 1.5, 2.25 * 2.25);
    expect(AF_INTERP_CUBIC, 2, 5.34375);
    EXPECT_EQ(errorOf([&] { af::approx1(squares, at, AF_INTERP_BILINEAR); }), AF_ERR_ARG);
}

TEST_P(Interpolation, AlongAnotherDimOnAScaledGrid) {
    const af::array samples = upload(Reals({2, 3}, {0, 10, 2, 20, 4, 40}));
    const af::array at = upload(Reals({1, 2}, {11, 13.5}));
    EXPECT_TRUE(matches(af::approx1(samples, at, 1, 10, 2), Reals({2, 2}, {1, 15, 3.5, 35})));
    EXPECT_EQ(errorOf([&] { af::approx1(samples, at, 0, 10, 2); }), AF_ERR_SIZE);
}

TEST_P(Interpolation, TwoDimsReproduceASurface) {
    const auto surface = [](double x, double y, double layer) { return x * y + 2 * x - y + layer; };
    const af::array samples =
        upload(tabulate({6, 7, 2}, [&](const Point& p) { return surface(p[0], p[1], p[2]); }));
    const Reals x = seeded({5, 3}, 1, 1, 4);
    const Reals y = seeded({5, 3}, 2, 1, 5);
    const Reals expected = tabulate({5, 3, 2}, [&](const Point& p) {
        return surface(x[{p[0], p[1]}], y[{p[0], p[1]}], p[2]);
    });
    for (const auto method : {AF_INTERP_BILINEAR, AF_INTERP_BICUBIC_SPLINE}) {
        EXPECT_TRUE(matches(af::approx2(samples, upload(x), upload(y), method), expected, 1e-5));
    }
}

TEST_P(Interpolation, WritesIntoAGivenArray) {
    const af::array samples = upload(column({0, 2}));
    const af::array at = upload(column({0.25, 0.5}));
    const af::array target = upload(column({9, 9}));
    const af::array before = target + 1;
    af_array out = target.get();
    ASSERT_EQ(af_approx1_v2(&out, samples.get(), at.get(), AF_INTERP_LINEAR, 0), AF_SUCCESS);
    EXPECT_TRUE(matches(target, column({0.5, 1})));
    EXPECT_TRUE(matches(before, column({10, 10})));

    const af::array small = upload(column({9}));
    out = small.get();
    EXPECT_EQ(af_approx1_v2(&out, samples.get(), at.get(), AF_INTERP_LINEAR, 0), AF_ERR_SIZE);
}

Row filtered(const Row& b, const Row& a, const Row& x) {
    Row y(x.size());
    for (size_t n = 0; n < x.size(); ++n) {
        for (size_t k = 0; k <= n; ++k) {
            y[n] += (k < b.size() ? b[k] * x[n - k] : 0) -
                    (k > 0 && k < a.size() ? a[k] * y[n - k] : 0);
        }
        y[n] /= a[0];
    }
    return y;
}

TEST_P(Filters, FollowTheirDifferenceEquation) {
    const Reals x = seeded({300, 3}, 1);
    const Row b{0.5, -0.25, 1};
    const auto expected = [&](const Row& a) {
        return mapRows(x, 0, [&](const Row& row) { return filtered(b, a, row); });
    };
    EXPECT_TRUE(matches(af::fir(upload(column(b)), upload(x)), expected({1}), 1e-5));
    Row longFeedback = seeded(150, 2, -0.005, 0.005).values;
    longFeedback[0] = 1;
    for (const Row& a : {Row{2}, Row{2, -1, 0.5, 0.25}, longFeedback}) {
        EXPECT_TRUE(
            matches(af::iir(upload(column(b)), upload(column(a)), upload(x)), expected(a), 1e-5));
    }
}

TEST_P(Filters, FeedbackIsTheSameForManyColumnsAndForPaddedCoefficients) {
    const Reals x = seeded({200, 40}, 1);
    const Row growing{1, -1.02, 0.001};
    Row padded = growing;
    padded.resize(50);
    const Reals expected =
        mapRows(x, 0, [&](const Row& row) { return filtered({1}, growing, row); });
    const af::array one = upload(column({1}), f64);
    for (const Row& a : {growing, padded}) {
        EXPECT_TRUE(matches(af::iir(one, upload(column(a), f64), upload(x, f64)), expected, 1e-10));
    }
}

TEST_P(Filters, ComplexFeedback) {
    const Complex i(0, 1);
    const af::array y = af::iir(upload(Complexes(1, {1})), upload(Complexes(2, {1, -i})),
                                upload(Complexes(4, {1, 0, 0, 0})));
    EXPECT_TRUE(matches(y, Complexes(4, {1, i, -1, -i}), 1e-6));
}

Reals medianFiltered(const Reals& image, dim_t rows, dim_t columns, af_border_type edge) {
    return tabulate(image.dims, [&](const Point& centre) {
        Row window;
        forEachPoint({rows, columns}, [&](const Point& offset) {
            Point point = centre;
            bool outside = false;
            for (const int dim : {0, 1}) {
                const dim_t last = image.dims[dim] - 1;
                point[dim] += offset[dim] - (dim == 0 ? rows : columns) / 2;
                while (point[dim] < 0 || point[dim] > last) {
                    point[dim] = point[dim] < 0 ? -point[dim] : 2 * last - point[dim];
                    outside = true;
                }
            }
            window.push_back(outside && edge == AF_PAD_ZERO ? 0 : image[point]);
        });
        std::sort(window.begin(), window.end());
        return (window[(window.size() - 1) / 2] + window[window.size() / 2]) / 2;
    });
}

TEST_P(Filters, MedianOfEachWindow) {
    const Reals image = seededIntegers({9, 3, 2}, 3, -50, 50);
    const af::array a = upload(image);
    for (const auto edge : {AF_PAD_ZERO, AF_PAD_SYM}) {
        EXPECT_TRUE(matches(af::medfilt2(a, 3, 3, edge), medianFiltered(image, 3, 3, edge)));
        EXPECT_TRUE(matches(af::medfilt2(a, 8, 8, edge), medianFiltered(image, 8, 8, edge)));
    }
    EXPECT_TRUE(matches(af::medfilt1(a, 4), medianFiltered(image, 4, 1, AF_PAD_ZERO)));
    EXPECT_EQ(errorOf([&] { af::medfilt1(a, 0); }), AF_ERR_ARG);
}

TEST_P(Filters, MedianOfLongWindows) {
    const Reals reals = seeded({700, 2}, 6);
    EXPECT_TRUE(matches(af::medfilt1(upload(reals), 301, AF_PAD_SYM),
                        medianFiltered(reals, 301, 1, AF_PAD_SYM)));
    EXPECT_TRUE(
        matches(af::medfilt1(upload(reals, f64), 300), medianFiltered(reals, 300, 1, AF_PAD_ZERO)));
    for (const auto& [type, low] : {std::pair{s8, -128}, {u8, 0}}) {
        const Reals bytes = seededIntegers({700, 2}, 7, low, low + 255);
        EXPECT_TRUE(matches(af::medfilt1(upload(bytes, type), 301),
                            medianFiltered(bytes, 301, 1, AF_PAD_ZERO)));
    }
}

TEST_P(Filters, MedianOfWindowsTooManyToSort) {
    constexpr dim_t width = 8001;
    const Reals signal = seeded(10'000, 8);
    const Reals medians = download(af::medfilt1(upload(signal), width));
    for (const dim_t first : {0, 777, 1999}) {
        Row window(signal.values.begin() + first, signal.values.begin() + first + width);
        std::sort(window.begin(), window.end());
        EXPECT_EQ(medians.values[first + width / 2], window[width / 2]) << first;
    }
}

TEST_P(Filters, MedianRanksNaNOnTop) {
    const af::array a = upload(column({1, NAN, 3, NAN, NAN, 2}));
    EXPECT_TRUE(matches(af::medfilt1(a, 3), column({1, 3, NAN, NAN, NAN, 2})));
}

TEST_P(Windows, WrapOfFewLargeWindows) {
    const Reals image = seededIntegers({9, 8}, 5, -9, 9);
    const af::array windows = af::unwrap(upload(image), 8, 8, 1, 1);
    EXPECT_TRUE(matches(
        af::wrap(windows, 9, 8, 8, 8, 1, 1),
        tabulate(image.dims, [&](const Point& p) { return image[p] * (p[0] % 8 == 0 ? 1 : 2); })));
}

TEST_P(Windows, ABatchOfNoSignalsKeepsItsShapeRules) {
    const af::array none(af::dim4(8, 0, 1));
    const af::array three = upload(column({1, 2, 3}));
    EXPECT_EQ(af::fft(none, 16).dims(), af::dim4(16, 0, 1));
    EXPECT_EQ(af::fftR2C<1>(none).dims(), af::dim4(5, 0, 1));
    EXPECT_EQ(af::fftC2R<1>(none.as(c32)).dims(), af::dim4(14, 0, 1));
    EXPECT_EQ(af::convolve1(none, three, AF_CONV_EXPAND).dims(), af::dim4(10, 0, 1));
    EXPECT_EQ(af::approx1(none, three).dims(), af::dim4(3, 0, 1));
}

TEST_P(Windows, UnwrapLaysThemOutAndWrapAddsThemBack) {
    const Reals image = seededIntegers({7, 6, 2}, 4, -9, 9);
    // Windows of 3x2, at strides of 2 and 1, with one row of zeros above and below: 4x5 of them.
    Reals windows({6, 20, 2});
    Reals overlaps(image.dims);
    forEachPoint(windows.dims, [&](const Point& p) {
        const Point source{p[1] % 4 * 2 + p[0] % 3 - 1, p[1] / 4 + p[0] / 3, p[2]};
        if (source[0] >= 0 && source[0] < 7) {
            windows[p] = image[source];
            overlaps[source] += image[source];
        }
    });
    const af::array a = upload(image);
    EXPECT_TRUE(matches(af::unwrap(a, 3, 2, 2, 1, 1, 0), windows));
    EXPECT_TRUE(matches(af::wrap(upload(windows), 7, 6, 3, 2, 2, 1, 1, 0), overlaps));
    EXPECT_TRUE(matches(
        af::wrap(af::unwrap(a, 3, 2, 2, 1, 1, 0, false), 7, 6, 3, 2, 2, 1, 1, 0, false), overlaps));
    EXPECT_EQ(errorOf([&] { af::unwrap(a, 8, 2, 1, 1); }), AF_ERR_ARG);
    EXPECT_EQ(errorOf([&] { af::wrap(a, 7, 6, 3, 2, 2, 1); }), AF_ERR_SIZE);
}

}  // namespace
}  // namespace anyfire::test
