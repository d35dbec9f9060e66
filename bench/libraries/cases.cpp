#include "cases.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <string>
#include <vector>

namespace anyfire::bench {
namespace {

constexpr int rounds = 11;

/// Times a call in batches, so that waiting for a GPU does not hide the cost of a small one.
class Timing {
  public:
    Timing(const Direct& direct, Call call, double batchMicroseconds = 4000)
        : direct_(direct), call_(std::move(call)) {
        timeOf(1);
        batch_ = std::max(1, static_cast<int>(batchMicroseconds / timeOf(2)));
    }

    void addRound() { times_.push_back(timeOf(batch_)); }

    double median() {
        std::sort(times_.begin(), times_.end());
        return times_[times_.size() / 2];
    }

  private:
    double timeOf(int calls) const {
        const auto start = std::chrono::steady_clock::now();
        for (int call = 0; call < calls; ++call) {
            call_();
        }
        direct_.finish();
        const auto taken = std::chrono::steady_clock::now() - start;
        return std::chrono::duration<double, std::micro>(taken).count() / calls;
    }

    const Direct& direct_;
    Call call_;
    int batch_ = 1;
    std::vector<double> times_;
};

/// One benchmark at one size.
class Case {
  public:
    Case(benchmark::State& state, const Direct& direct, int size)
        : state(state), direct(direct), size(size) {}
    ~Case() {
        for (const af::array& array : lent_) {
            array.unlock();
        }
    }

    /// The address of a copy, for a direct call.
    template <class T = float>
    T* lend(const af::array& array) {
        return lent_.emplace_back(array.copy()).device<T>();
    }

    af::array random(af::dtype type = f32) const { return af::randu(size, size, type).copy(); }

    Problem problemOf(const af::array& matrix) {
        const af::array column = matrix.col(0);
        return {size,         lend(matrix), lend(matrix), lend<int>(af::constant(0, size, s32)),
                lend(column), lend(column), lend(matrix), lend(matrix)};
    }

    /// They take turns, so that a change of clock speed meets both.
    void compare(const Call& throughAnyfire, const Call& directly) {
        direct.finish();
        Timing ours(direct, throughAnyfire);
        Timing theirs(direct, directly);
        while (state.KeepRunning()) {
            ours.addRound();
            theirs.addRound();
        }
        state.counters["anyfire_us"] = ours.median();
        state.counters["direct_us"] = theirs.median();
        state.counters["ratio"] = ours.median() / theirs.median();
    }

    benchmark::State& state;
    const Direct& direct;
    const int size;

  private:
    std::vector<af::array> lent_;
};

void product(Case& each, bool isLeftTransposed) {
    const af::array left = each.random();
    const af::array right = each.random();
    af::array result;
    each.compare([&] { result = af::matmul(isLeftTransposed ? left.T() : left, right); },
                 each.direct.gemm({each.size, each.lend(left), isLeftTransposed, each.lend(right),
                                   0, each.lend(left)}));
}

void gemm(Case& each) {
    const af::array left = each.random();
    const af::array right = each.random();
    const af::array sum = each.random();
    const auto ours = [&] {
        const float one = 1;
        af_array out = sum.get();
        if (af_gemm(&out, AF_MAT_NONE, AF_MAT_NONE, &one, left.get(), right.get(), &one) != 0) {
            throw af::exception("af_gemm failed");
        }
    };
    each.compare(ours, each.direct.gemm({each.size, each.lend(left), false, each.lend(right), 1,
                                         each.lend(sum)}));
}

void lu(Case& each) {
    const af::array matrix = each.random();
    af::array factors;
    af::array pivots;
    each.compare([&] { af::lu(factors, pivots, matrix); }, each.direct.lu(each.problemOf(matrix)));
}

void solve(Case& each) {
    const af::array matrix = each.random();
    const af::array right = matrix.col(0).copy();
    af::array solution;
    each.compare([&] { solution = af::solve(matrix, right); },
                 each.direct.solve(each.problemOf(matrix)));
}

void cholesky(Case& each) {
    const af::array matrix =
        (each.random() + each.size * af::identity(each.size, each.size)).copy();
    af::array factor;
    each.compare([&] { af::cholesky(factor, matrix); },
                 each.direct.cholesky(each.problemOf(matrix)));
}

void qr(Case& each) {
    const af::array matrix = each.random();
    af::array factors;
    af::array tau;
    each.compare([&] { af::qr(factors, tau, matrix); }, each.direct.qr(each.problemOf(matrix)));
}

void svd(Case& each) {
    const af::array matrix = each.random();
    af::array u;
    af::array values;
    af::array vt;
    each.compare([&] { af::svd(u, values, vt, matrix); }, each.direct.svd(each.problemOf(matrix)));
}

void fft2(Case& each) {
    const af::array signal = each.random(c32);
    af::array spectrum;
    each.compare(
        [&] { spectrum = af::fft2(signal); },
        each.direct.fft2(each.lend<af::cfloat>(signal), each.lend<af::cfloat>(signal), each.size));
}

void csrProduct(Case& each) {
    const af::array values = each.random();
    const af::array matrix = af::sparse(values * (values > 0.5));
    const af::array right = values.col(0).copy();
    af::array result;
    each.compare(
        [&] { result = af::matmul(matrix, right); },
        each.direct.csrProduct(
            {each.size, static_cast<int>(af::sparseGetNNZ(matrix)),
             each.lend(af::sparseGetValues(matrix)), each.lend<int>(af::sparseGetRowIdx(matrix)),
             each.lend<int>(af::sparseGetColIdx(matrix)), each.lend(right), each.lend(right)}));
}

/// If BLAS's threads and ours fought over the cores, taking turns would cost more than the parts.
void alternate(Case& each) {
    // Longer than idle threads of either kind spin.
    constexpr double batchMicroseconds = 150'000;
    const af::array matrix = each.random();
    af::array product = matrix;
    af::array mapped;
    const Call multiply = [&] { product = af::matmul(matrix, matrix); };
    const Call map = [&] { af::eval(mapped = af::sin(product) * af::tanh(matrix)); };
    const Call both = [&] {
        multiply();
        map();
    };
    Timing timings[] = {{each.direct, multiply, batchMicroseconds},
                        {each.direct, map, batchMicroseconds},
                        {each.direct, both, batchMicroseconds}};
    while (each.state.KeepRunning()) {
        for (Timing& timing : timings) {
            timing.addRound();
        }
    }
    each.state.counters["matmul_us"] = timings[0].median();
    each.state.counters["map_us"] = timings[1].median();
    each.state.counters["both_us"] = timings[2].median();
}

/// convolution_peers.py times the same work in PyTorch and CuPy.
void convolve(Case& each) {
    const af::array image = af::randu(4096, 4096).copy();
    const af::array filter = each.random();
    af::array result;
    Timing timing(each.direct, [&] { result = af::convolve2(image, filter); });
    while (each.state.KeepRunning()) {
        timing.addRound();
    }
    each.state.counters["anyfire_us"] = timing.median();
}

}  // namespace

int run(int argc, char** argv, const Direct& direct) {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) {
        return 2;
    }
    af::setBackend(direct.backend);

    const auto add = [&](const std::string& name, void (*body)(Case&),
                         const std::vector<int>& sizes, int roundCount = rounds) {
        for (const int size : sizes) {
            const auto measure = [&direct, body, size](benchmark::State& state) {
                Case each(state, direct, size);
                body(each);
            };
            benchmark::RegisterBenchmark((name + "/" + std::to_string(size)).c_str(), measure)
                ->Iterations(roundCount)
                ->Unit(benchmark::kMillisecond);
        }
    };
    const std::vector<int> sizes{8, 64, 512, direct.largest};
    add(
        "matmul", [](Case& each) { product(each, false); }, sizes);
    add(
        "matmul_transposed", [](Case& each) { product(each, true); }, sizes);
    add("gemm", gemm, sizes);
    add("lu", lu, sizes);
    add("solve", solve, sizes);
    add("cholesky", cholesky, sizes);
    add("qr", qr, sizes);
    add("svd", svd, {8, 64, 512}, 5);
    add("fft2", fft2, sizes);
    if (direct.csrProduct != nullptr) {
        add("csr_product", csrProduct, sizes);
    }
    if (direct.backend == AF_BACKEND_CPU) {
        add("alternate", alternate, {256, 1024}, 3);
    }
    add("convolve2", convolve, {3, 5, 7, 9, 11, 13, 15});
    benchmark::RunSpecifiedBenchmarks();
    return 0;
}

}  // namespace anyfire::bench
