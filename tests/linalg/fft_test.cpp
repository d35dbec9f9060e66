#include <thread>

#include "tests/linalg/reference.hpp"

namespace anyfire::test {
namespace {

BACKEND_SUITE(Transforms);

af::array forward(const af::array& signal, int rank) {
    switch (rank) {
        case 1: return af::fft(signal);
        case 2: return af::fft2(signal);
        default: return af::fft3(signal);
    }
}

af::array backward(const af::array& spectrum, int rank) {
    switch (rank) {
        case 1: return af::ifft(spectrum);
        case 2: return af::ifft2(spectrum);
        default: return af::ifft3(spectrum);
    }
}

af::array fromReal(const af::array& signal, int rank) {
    switch (rank) {
        case 1: return af::fftR2C<1>(signal);
        case 2: return af::fftR2C<2>(signal);
        default: return af::fftR2C<3>(signal);
    }
}

af::array toReal(const af::array& spectrum, int rank, bool isOdd) {
    switch (rank) {
        case 1: return af::fftC2R<1>(spectrum, isOdd, 0);
        case 2: return af::fftC2R<2>(spectrum, isOdd, 0);
        default: return af::fftC2R<3>(spectrum, isOdd, 0);
    }
}

struct Case {
    int rank;
    af::dim4 dims;
    bool isDouble;
};

// Powers of two, smooth and prime lengths, and lengths of 1.
const Case cases[] = {{1, {64, 3}, false},     {1, {37, 2, 2}, true}, {2, {9, 10, 3}, false},
                      {3, {4, 3, 5, 2}, true}, {2, {1, 8, 2}, false}, {3, {6, 1, 4}, false},
                      {1, {1, 5}, false}};

TEST_P(Transforms, ComplexOnesMatchTheDefinitionAndInvert) {
    for (const Case& each : cases) {
        const af::dtype type = each.isDouble ? c64 : c32;
        const Complexes signal = sample(each.dims, type, 1);
        const af::array spectrum = forward(upload(signal, type), each.rank);
        EXPECT_TRUE(matches(spectrum, dft(signal, each.rank, -1), toleranceOf(type))) << each.dims;
        EXPECT_TRUE(matches(backward(spectrum, each.rank), signal, toleranceOf(type))) << each.dims;
    }
}

TEST_P(Transforms, RealOnesKeepHalfTheSpectrumAndInvert) {
    for (const Case& each : cases) {
        const af::dtype type = each.isDouble ? f64 : f32;
        const Complexes signal = sample(each.dims, type, 2);
        af::dim4 half = each.dims;
        half[0] = half[0] / 2 + 1;
        const Complexes expected = resized(dft(signal, each.rank, -1), half);

        const af::array spectrum = fromReal(upload(signal, type), each.rank);
        const af::array restored = toReal(spectrum, each.rank, each.dims[0] % 2 == 1);
        EXPECT_EQ(restored.type(), type);
        EXPECT_TRUE(matches(restored, signal, toleranceOf(type))) << each.dims;
        // Last, since a library's way back destroys its input.
        EXPECT_TRUE(matches(spectrum, expected, toleranceOf(type))) << each.dims;
    }
}

TEST_P(Transforms, ViewsOfAnyLayout) {
    for (const af::dtype type : {c32, f32}) {
        const Complexes values = sample({64, 3}, type, 3);
        const Complexes whole = sample({193}, type, 4);
        const af::array views[] = {uploadAsBlock(values, type),
                                   upload(transposed(values), type).T(),
                                   af::flip(upload(values, type), 0),
                                   af::moddims(upload(whole, type)(af::seq(1, 192)), 64, 3)};
        for (const af::array& view : views) {
            const af::array spectrum = type == c32 ? af::fft(view) : af::fftR2C<1>(view);
            const Complexes expected = resized(dft(downloadComplex(view), 1, -1), spectrum.dims());
            EXPECT_TRUE(matches(spectrum, expected, toleranceOf(type))) << type;
        }
    }
}

TEST_P(Transforms, LengthsCutOrPadEachDim) {
    const Complexes signal = sample({12, 7, 3}, f32, 5);
    EXPECT_TRUE(matches(af::fft2(upload(signal, f32), 9, 10),
                        dft(resized(signal, {9, 10, 3}), 2, -1), 1e-4));
}

TEST_P(Transforms, InPlaceLeavesCopiesAlone) {
    const Complexes signal = sample({64, 3}, c32, 6);
    af::array changed = upload(signal);
    const af::array copy = changed;
    af::fftInPlace(changed);
    EXPECT_TRUE(matches(changed, dft(signal, 1, -1), 1e-4));
    EXPECT_TRUE(matches(copy, signal));
}

TEST_P(Transforms, LongSignalsKeepTheirOneTone) {
    const dim_t length = 3 << 15;
    const dim_t tone = 1234;
    Complexes signal{af::dim4(length)};
    for (dim_t at = 0; at < length; ++at) {
        const double turns = static_cast<double>(at * tone % length) / length;
        signal.values[at] = std::polar(1.0 / length, 2 * M_PI * turns);
    }
    Complexes expected{af::dim4(length)};
    expected.values[tone] = 1;
    EXPECT_TRUE(matches(af::fft(upload(signal)), expected, 1e-5));
}

TEST_P(Transforms, ThreadsShareASmallPlanCache) {
    // OpenCL compiles each plan anew, so there the cache holds them all.
    af::setFFTPlanCacheSize(GetParam() == AF_BACKEND_OPENCL ? 2 : 1);
    std::vector<std::thread> threads;
    for (unsigned number = 0; number < 4; ++number) {
        threads.emplace_back([number, backend = GetParam()] {
            af::setBackend(backend);
            const Complexes signal = sample({number % 2 == 0 ? 64 : 8, 3}, c32, number);
            const Complexes expected = dft(signal, 1, -1);
            for (int round = 0; round < 20; ++round) {
                EXPECT_TRUE(matches(af::fft(upload(signal)), expected, 1e-4));
            }
        });
    }
    for (std::thread& thread : threads) {
        thread.join();
    }
    af::setFFTPlanCacheSize(32);
}

TEST_P(Transforms, BadArgumentsAreRefused) {
    af::array real(8, f32);
    EXPECT_EQ(errorOf([&] { af::fft(af::array(8, s32)); }), AF_ERR_TYPE);
    EXPECT_EQ(errorOf([&] { af::fft2(real); }), AF_ERR_SIZE);
    EXPECT_EQ(errorOf([&] { af::fft(real, -1); }), AF_ERR_SIZE);
    EXPECT_EQ(errorOf([&] { af::fft(real, dim_t{1} << 62); }), AF_ERR_SIZE);
    EXPECT_EQ(errorOf([&] { af::fftInPlace(real); }), AF_ERR_TYPE);
    EXPECT_EQ(errorOf([&] { af::fftC2R<1>(real); }), AF_ERR_TYPE);
}

}  // namespace
}  // namespace anyfire::test
