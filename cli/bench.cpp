#include "bench.hpp"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <stdexcept>

#include "bench/workloads/workloads.hpp"
#include "commands.hpp"

namespace anyfire::cli {
namespace {

using bench::Workload;

/// Evenly spread values of each of a workload's results.
using Samples = std::vector<std::vector<float>>;

std::vector<std::string> usableDevices() {
    std::vector<std::string> choices;
    for (const std::string& backend : installedBackends()) {
        const Status found = status(backend);
        for (size_t index = 0; found.available && index < found.devices.size(); ++index) {
            choices.push_back(backend + ":" + std::to_string(index));
        }
    }
    if (choices.empty()) {
        throw std::runtime_error("no backend is usable; `anyfire doctor` says why");
    }
    return choices;
}

BenchDevice describe(const std::string& choice) {
    const ScopedBackend scope(choice);
    const Selection chosen = selection();
    return {chosen.name + ":" + std::to_string(chosen.device),
            status(chosen.name).devices.at(chosen.device).name};
}

std::vector<Workload> chosenWorkloads(const std::string& sizes,
                                      const std::vector<std::string>& names) {
    const bench::Sizes& upToMedium = sizes == "small" ? bench::smallSizes : bench::mediumSizes;
    const std::vector<Workload> all =
        bench::workloads(sizes == "large" ? bench::largeSizes : upToMedium);
    std::vector<Workload> chosen;
    for (const std::string& name : names) {
        const auto found = std::find_if(all.begin(), all.end(),
                                        [&](const Workload& work) { return work.name == name; });
        if (found == all.end()) {
            std::string message = "there is no workload '" + name + "'; there are:";
            for (const Workload& work : all) {
                message += " " + work.name;
            }
            throw std::invalid_argument(message);
        }
        chosen.push_back(*found);
    }
    return names.empty() ? all : chosen;
}

Samples samplesOf(const Arrays& results) {
    constexpr size_t wanted = 1000;
    Samples samples;
    for (const af::array& result : results) {
        const size_t count = result.elements();
        const size_t step = (count / wanted) | 1;
        const af::seq spread(0, static_cast<double>(count - 1), static_cast<double>(step));
        const af::array picked = af::flat(result)(spread).as(f32);
        samples.emplace_back(picked.elements());
        picked.host(samples.back().data());
    }
    return samples;
}

/// Backends add in different orders and have their own maths functions, so last bits differ.
bool agree(const std::vector<float>& left, const std::vector<float>& right) {
    constexpr float tolerance = 1e-4f;
    float scale = 0;
    for (const float value : left) {
        scale = std::max(scale, std::abs(value));
    }
    return std::equal(left.begin(), left.end(), right.begin(), right.end(),
                      [&](float a, float b) { return std::abs(a - b) <= tolerance * scale; });
}

double secondsPerCall(const Workload& work, const Arrays& inputs, int calls) {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) {
        work.run(inputs);
    }
    af::sync();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
}

double medianSeconds(const Workload& work, const Arrays& inputs, int rounds) {
    constexpr double roundSeconds = 0.03;
    const double fitting = roundSeconds / secondsPerCall(work, inputs, 1);
    const int calls = static_cast<int>(std::clamp(fitting, 1.0, 1000.0));
    std::vector<double> times(rounds);
    std::generate(times.begin(), times.end(), [&] { return secondsPerCall(work, inputs, calls); });
    std::sort(times.begin(), times.end());
    return times[rounds / 2];
}

/// The first device to succeed fills `reference`, and the others are checked against it.
BenchResult measure(const Workload& work, const std::string& device, bool quick,
                    Samples& reference) {
    BenchResult result;
    try {
        const ScopedBackend scope(device);
        af::deviceGC();
        af::setSeed(1);
        const Arrays inputs = work.makeInputs();
        af::sync();
        result.firstCallSeconds = secondsPerCall(work, inputs, 1);

        const Samples samples = samplesOf(work.run(inputs));
        if (reference.empty()) {
            reference = samples;
        }
        result.agrees = std::equal(samples.begin(), samples.end(), reference.begin(), agree);
        result.microseconds = 1e6 * medianSeconds(work, inputs, quick ? 3 : 5);
    } catch (const af::exception& error) {
        result.error = error.what();
    }
    return result;
}

void showProgress(size_t done, size_t total, const std::string& next) {
    if (isatty(STDERR_FILENO) == 0) {
        std::fprintf(stderr, "[%zu/%zu] %s\n", done, total, next.c_str());
    } else if (done < total) {
        std::fprintf(stderr, "\r\033[K[%zu/%zu] %s", done, total, next.c_str());
    } else {
        std::fputs("\r\033[K", stderr);
    }
}

}  // namespace

int runBench(const BenchOptions& options) {
    BenchReport report{options.quick ? "small" : options.sizes};
    const std::vector<Workload> workloads = chosenWorkloads(report.sizes, options.workloads);
    for (const std::string& choice : options.devices.empty() ? usableDevices() : options.devices) {
        report.devices.push_back(describe(choice));
    }

    bool allWell = true;
    for (const Workload& work : workloads) {
        showProgress(report.rows.size(), workloads.size(), work.name);
        BenchRow& row = report.rows.emplace_back(BenchRow{work.name});
        Samples reference;
        for (const BenchDevice& device : report.devices) {
            row.results.push_back(measure(work, device.choice, options.quick, reference));
            allWell &= row.results.back().agrees && row.results.back().error.empty();
        }
    }
    showProgress(workloads.size(), workloads.size(), "done");
    (options.json ? printBenchJson : printBenchTable)(report);
    return allWell ? exitSuccess : exitUnavailable;
}

}  // namespace anyfire::cli
