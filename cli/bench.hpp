// `anyfire bench`: the workloads on every usable device, side by side.
#pragma once

#include <string>
#include <vector>

namespace anyfire::cli {

struct BenchOptions {
    bool json = false;
    bool quick = false;
    std::string sizes = "medium";
    /// Such as "cuda" or "opencl:1". Both lists mean "all" when empty.
    std::vector<std::string> devices;
    std::vector<std::string> workloads;
};

struct BenchResult {
    double microseconds = 0;
    double firstCallSeconds = 0;
    /// With the first device that ran the workload.
    bool agrees = true;
    std::string error;
};

struct BenchDevice {
    std::string choice;
    std::string name;
};

struct BenchRow {
    std::string workload;
    std::vector<BenchResult> results;  // by device
};

struct BenchReport {
    std::string sizes;
    std::vector<BenchDevice> devices;
    std::vector<BenchRow> rows;
};

/// Exits with 1 if a workload failed or the devices disagree.
int runBench(const BenchOptions& options);

void printBenchJson(const BenchReport& report);
void printBenchTable(const BenchReport& report);

}  // namespace anyfire::cli
