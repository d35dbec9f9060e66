#include "cases.hpp"

#include <benchmark/benchmark.h>

#include <string>
#include <utility>

namespace anyfire::bench {
namespace {

/// Small calls are queued many at a time, so that waiting for a GPU does not hide their cost.
void measure(benchmark::State& state, const Direct& direct, int size, const Call& call) {
    const int batch = size <= 256 ? 100 : 4;
    call();
    direct.finish();
    while (state.KeepRunningBatch(batch)) {
        for (int round = 0; round < batch; ++round) {
            call();
        }
        direct.finish();
    }
}

void matmul(benchmark::State& state, const Direct& direct, int size, bool isDirect) {
    const af::array left = af::randu(size, size);
    const af::array right = af::randu(size, size);
    left.eval();
    right.eval();
    af::array product(size, size);
    const Call ours = [&] { product = af::matmul(left, right); };
    measure(state, direct, size,
            isDirect ? direct.matmul(left.device<float>(), right.device<float>(),
                                     product.device<float>(), size)
                     : ours);
    for (const af::array* array : {&left, &right, &std::as_const(product)}) {
        array->unlock();
    }
}

void lu(benchmark::State& state, const Direct& direct, int size, bool isDirect) {
    const af::array matrix = af::randu(size, size);
    matrix.eval();
    af::array factors(size, size);
    af::array pivots(size, s32);
    const Call ours = [&] { af::lu(factors, pivots, matrix); };
    measure(state, direct, size,
            isDirect ? direct.lu(matrix.device<float>(), factors.device<float>(),
                                 pivots.device<int>(), size)
                     : ours);
    for (const af::array* array : {&matrix, &std::as_const(factors), &std::as_const(pivots)}) {
        array->unlock();
    }
}

void fft2(benchmark::State& state, const Direct& direct, int size, bool isDirect) {
    const af::array signal = af::randu(size, size, c32);
    signal.eval();
    af::array spectrum(size, size, c32);
    const Call ours = [&] { spectrum = af::fft2(signal); };
    measure(state, direct, size,
            isDirect ? direct.fft2(signal.device<af::cfloat>(), spectrum.device<af::cfloat>(), size)
                     : ours);
    signal.unlock();
    spectrum.unlock();
}

/// convolution_peers.py times the same work in PyTorch and CuPy.
void convolve(benchmark::State& state, const Direct& direct, int taps) {
    constexpr int side = 4096;
    const af::array image = af::randu(side, side);
    const af::array filter = af::randu(taps, taps);
    image.eval();
    af::array result;
    measure(state, direct, side, [&] { result = af::convolve2(image, filter); });
}

template <class Body>
void add(const std::string& name, Body body) {
    benchmark::RegisterBenchmark(name.c_str(), body)->UseRealTime()->Unit(benchmark::kMicrosecond);
}

}  // namespace

int run(int argc, char** argv, const Direct& direct) {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) {
        return 2;
    }
    af::setBackend(direct.backend);

    using Pair = void (*)(benchmark::State&, const Direct&, int, bool);
    const std::pair<std::string, Pair> pairs[] = {{"matmul", matmul}, {"lu", lu}, {"fft2", fft2}};
    for (const auto& pair : pairs) {
        for (const int size : direct.sizes) {
            for (const bool isDirect : {false, true}) {
                add(pair.first + "/" + std::to_string(size) + (isDirect ? "/direct" : "/anyfire"),
                    [&, size, isDirect](benchmark::State& state) {
                        pair.second(state, direct, size, isDirect);
                    });
            }
        }
    }
    for (const int taps : {3, 5, 7, 9, 11, 13, 15}) {
        add("convolve2/" + std::to_string(taps),
            [&, taps](benchmark::State& state) { convolve(state, direct, taps); });
    }
    benchmark::RunSpecifiedBenchmarks();
    return 0;
}

}  // namespace anyfire::bench
