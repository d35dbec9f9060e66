#include <cmath>

#include "tests/linalg/reference.hpp"

namespace anyfire::test {
namespace {

BACKEND_SUITE(Convolutions);

struct Case {
    int rank;
    af::dim4 signal;
    af::dim4 filter;
    af::dtype type = f32;
};

void expectDefinition(const Case& each, af::convMode mode, af::convDomain domain) {
    const Complexes signal = sample(each.signal, each.type, 1);
    const Complexes filter = sample(each.filter, each.type, 2);
    const auto convolve = std::array{af::convolve1, af::convolve2, af::convolve3}[each.rank - 1];
    const af::array result =
        convolve(upload(signal, each.type), upload(filter, each.type), mode, domain);
    EXPECT_EQ(result.type(), each.type);
    EXPECT_TRUE(
        matches(result, convolution(signal, filter, each.rank, mode), toleranceOf(each.type)))
        << each.signal << " with " << each.filter << ", mode " << mode;
}

TEST_P(Convolutions, DirectSumsMatchTheDefinition) {
    const Case cases[] = {
        {1, {2500}, {6}},                  // several tiles of one line
        {1, {40}, {300}},                  // a filter longer than the signal, in chunks
        {2, {600, 70}, {3, 3}},            // several tiles of an image
        {2, {20, 21}, {34, 19}, f64},      // chunks along both dims
        {3, {9, 8, 7}, {3, 4, 2}, c32},    // planes
        {1, {30, 1, 3, 2}, {6, 2, 1, 2}},  // batches that broadcast both ways
        {2, {9, 70, 2, 1}, {3, 3, 1, 3}},
    };
    for (const Case& each : cases) {
        expectDefinition(each, AF_CONV_DEFAULT, AF_CONV_SPATIAL);
        expectDefinition(each, AF_CONV_EXPAND, AF_CONV_SPATIAL);
    }
}

TEST_P(Convolutions, SpectraMatchTheDefinition) {
    const Case cases[] = {{1, {27, 1, 2}, {6, 2, 1}}, {2, {7, 6}, {2, 3}, c64}};
    for (const Case& each : cases) {
        expectDefinition(each, AF_CONV_DEFAULT, AF_CONV_FREQ);
        expectDefinition(each, AF_CONV_EXPAND, AF_CONV_FREQ);
    }
}

TEST_P(Convolutions, ViewsReadNothingAroundThem) {
    const Complexes signal = sample({20, 70}, f32, 3);
    const Complexes filter = sample({3, 3}, f32, 4);
    EXPECT_TRUE(matches(af::convolve2(uploadAsBlock(signal, f32), uploadAsBlock(filter, f32)),
                        convolution(signal, filter, 2, AF_CONV_DEFAULT), 1e-5));
}

TEST_P(Convolutions, NanSpreadsNoFurtherThanTheFilter) {
    Complexes signal = sample({20, 70}, f32, 5);
    signal[{7, 33}] = NAN;
    const Reals result = download(af::convolve2(upload(signal, f32), af::constant(1, 3, 3)));
    forEachPoint(result.dims, [&](const Point& p) {
        EXPECT_EQ(std::isnan(result[p]), std::abs(p[0] - 7) <= 1 && std::abs(p[1] - 33) <= 1);
    });
}

TEST_P(Convolutions, IntegersStayExact) {
    const af::array signal = upload(Reals(3, {16777217, 1, -5}), s32);
    const af::array filter = upload(Reals(2, {1, 2}), s32);
    const Reals expected(4, {16777217, 33554435, -3, -10});
    for (const af::convDomain domain : {AF_CONV_SPATIAL, AF_CONV_FREQ}) {
        const af::array result = af::convolve1(signal, filter, AF_CONV_EXPAND, domain);
        EXPECT_EQ(result.type(), s32);
        EXPECT_TRUE(matches(result, expected)) << domain;
    }
}

TEST_P(Convolutions, SeparableEqualsTheOuterProduct) {
    const Complexes signal = sample({13, 11, 2}, f32, 6);
    const Complexes column = sample({4}, f32, 7);
    const Complexes row = sample({1, 3}, f32, 8);
    for (const af::convMode mode : {AF_CONV_DEFAULT, AF_CONV_EXPAND}) {
        EXPECT_TRUE(
            matches(af::convolve(upload(column, f32), upload(row, f32), upload(signal, f32), mode),
                    convolution(signal, product(column, row), 2, mode), 1e-5));
    }
}

TEST_P(Convolutions, LayerAndItsGradients) {
    const af::dim4 stride(2, 1);
    const af::dim4 padding(1, 2);
    const af::dim4 dilation(1, 2);
    const Reals signal = seeded({8, 6, 2, 3}, 9);
    const Reals filter = seeded({3, 2, 2, 4}, 10);
    const Reals gradient = seeded({4, 8, 4, 3}, 11);

    Reals output(gradient.dims);
    Reals bySignal(signal.dims);
    Reals byFilter(filter.dims);
    Reals byBias({1, 1, 4});
    forEachPoint(output.dims, [&](const Point& p) {
        byBias[{0, 0, p[2]}] += gradient[p];
        forEachPoint({3, 2, 2}, [&](const Point& tap) {
            const Point weight{tap[0], tap[1], tap[2], p[2]};
            Point read{0, 0, tap[2], p[3]};
            for (int dim = 0; dim < 2; ++dim) {
                const dim_t reversed = filter.dims[dim] - 1 - tap[dim];
                read[dim] = p[dim] * stride[dim] - padding[dim] + reversed * dilation[dim];
                if (read[dim] < 0 || read[dim] >= signal.dims[dim]) {
                    return;
                }
            }
            output[p] += signal[read] * filter[weight];
            bySignal[read] += gradient[p] * filter[weight];
            byFilter[weight] += gradient[p] * signal[read];
        });
    });

    const af::array result =
        af::convolve2NN(upload(signal), upload(filter), stride, padding, dilation);
    EXPECT_TRUE(matches(result, output, 1e-5));
    const auto gradientBy = [&](af::convGradientType by) {
        return af::convolve2GradientNN(upload(gradient), upload(signal), upload(filter), result,
                                       stride, padding, dilation, by);
    };
    EXPECT_TRUE(matches(gradientBy(AF_CONV_GRADIENT_DATA), bySignal, 1e-5));
    EXPECT_TRUE(matches(gradientBy(AF_CONV_GRADIENT_FILTER), byFilter, 1e-5));
    EXPECT_TRUE(matches(gradientBy(AF_CONV_GRADIENT_BIAS), byBias, 1e-5));
}

TEST_P(Convolutions, BadArgumentsAreRefused) {
    const af::array image(8, 8, f32);
    const af::dim4 one(1, 1);
    EXPECT_EQ(errorOf([&] { af::convolve1(image, af::array(3, 2, f32)); }), AF_ERR_ARG);
    EXPECT_EQ(errorOf([&] { af::convolve2(image, image, static_cast<af::convMode>(7)); }),
              AF_ERR_ARG);
    EXPECT_EQ(errorOf([&] { af::convolve(image, image, image); }), AF_ERR_ARG);
    EXPECT_EQ(errorOf([&] { af::convolve2NN(image, image, {0, 1}, one, one); }), AF_ERR_ARG);
    EXPECT_EQ(errorOf([&] { af::convolve2NN(image, image, one, one, {2, 2}); }), AF_ERR_SIZE);
}

}  // namespace
}  // namespace anyfire::test
