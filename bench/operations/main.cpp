// Times each operation on every backend, small and large, against its limit: the bytes it must move
// over the device's copy bandwidth, or the cost of the smallest launch if that is more.
#include <anyfire.h>
#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <map>

#include "bench/operations/operations.hpp"

namespace anyfire::bench {
namespace {

constexpr dim_t smallBytes = 4 << 10;
constexpr dim_t largeBytes = 256 << 20;

double secondsPerCall(int calls, const std::function<af::array()>& compute) {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) {
        compute().eval();
    }
    af::sync();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
}

af::array stored(const af::dim4& dims, af::dtype type) {
    af::array made = af::randu(dims, type);
    made.eval();
    return made;
}

struct Limits {
    double bytesPerSecond;
    double launchSeconds;
};

const Limits& limitsOf(af_backend backend) {
    static std::map<af_backend, Limits> measured;
    if (measured.count(backend) == 0) {
        const auto bestTime = [](dim_t elements, int calls) {
            const af::array input = stored(af::dim4(elements), f32);
            double best = INFINITY;
            for (int round = 0; round < 5; ++round) {
                best = std::min(best, secondsPerCall(calls, [&] { return input + input; }));
            }
            return best;
        };
        measured[backend] = {2.0 * largeBytes / bestTime(largeBytes / 4, 5), bestTime(1, 1000)};
    }
    return measured[backend];
}

void timeOperation(benchmark::State& state, af_backend backend, const Operation& operation,
                   dim_t bytes) {
    af::setBackend(backend);
    const Limits& limits = limitsOf(backend);
    const auto elements = bytes / static_cast<dim_t>(af::getSizeOf(operation.type));
    const af::array input = stored(operation.shape(elements), operation.type);
    const auto compute = [&] { return operation.compute(input); };
    secondsPerCall(2, compute);

    // Calls are timed in batches, since waiting for the device after each would be most of the
    // cost.
    const int calls = bytes == largeBytes ? 4 : 200;
    double best = INFINITY;
    for ([[maybe_unused]] const auto iteration : state) {
        const double seconds = secondsPerCall(calls, compute);
        state.SetIterationTime(seconds);
        best = std::min(best, seconds);
    }
    const double moving =
        operation.traffic * static_cast<double>(input.bytes()) / limits.bytesPerSecond;
    state.counters["over_limit"] = best / std::max(moving, limits.launchSeconds);
}

/// The usual table, and then the large cases that are furthest from their limits.
class WorstLast : public benchmark::ConsoleReporter {
  public:
    WorstLast() : ConsoleReporter(OO_Tabular) {}

    void ReportRuns(const std::vector<Run>& runs) override {
        ConsoleReporter::ReportRuns(runs);
        for (const Run& run : runs) {
            const auto ratio = run.counters.find("over_limit");
            const std::string& name = run.run_name.function_name;
            if (ratio != run.counters.end() && name.find("/large/") != std::string::npos) {
                worstFirst_.emplace(ratio->second.value, name);
            }
        }
    }

    void Finalize() override {
        const auto overTwice = std::distance(worstFirst_.begin(), worstFirst_.lower_bound(2));
        std::printf("\n%td of %zu large cases take over twice their limit. The worst:\n", overTwice,
                    worstFirst_.size());
        int left = 10;
        for (auto next = worstFirst_.begin(); next != worstFirst_.end() && left-- > 0; ++next) {
            std::printf("%6.1fx  %s\n", next->first, next->second.c_str());
        }
    }

  private:
    std::multimap<double, std::string, std::greater<>> worstFirst_;
};

void registerAll() {
    for (const af_backend backend : {AF_BACKEND_CUDA, AF_BACKEND_OPENCL, AF_BACKEND_CPU}) {
        if (!status(backend).available) {
            continue;
        }
        for (const dim_t bytes : {largeBytes, smallBytes}) {
            const std::string prefix =
                backendName(backend) + (bytes == largeBytes ? "/large/" : "/small/");
            for (const Operation& operation : operations()) {
                benchmark::RegisterBenchmark((prefix + operation.name).c_str(), timeOperation,
                                             backend, operation, bytes)
                    ->UseManualTime()
                    ->Iterations(3)
                    ->Unit(benchmark::kMicrosecond);
            }
        }
    }
}

}  // namespace
}  // namespace anyfire::bench

int main(int argc, char** argv) {
    benchmark::Initialize(&argc, argv);
    if (benchmark::ReportUnrecognizedArguments(argc, argv)) {
        return 2;
    }
    anyfire::bench::registerAll();
    anyfire::bench::WorstLast reporter;
    benchmark::RunSpecifiedBenchmarks(&reporter);
}
