#include <algorithm>
#include <cmath>
#include <cstdio>
#include <nlohmann/json.hpp>

#include "bench.hpp"
#include "terminal.hpp"

namespace anyfire::cli {
namespace {

using Json = nlohmann::ordered_json;

Json toJson(const BenchResult& result, const BenchDevice& device) {
    if (!result.error.empty()) {
        return {{"device", device.choice}, {"error", result.error}};
    }
    return {{"device", device.choice},
            {"microseconds", result.microseconds},
            {"first_call_seconds", result.firstCallSeconds},
            {"agrees", result.agrees}};
}

/// Full length for the fastest device.
std::string speedBar(double microseconds, double fastest) {
    constexpr int fullLength = 30;
    return std::string(std::max(1L, std::lround(fullLength * fastest / microseconds)), '#');
}

void printRow(const BenchRow& row, const std::vector<BenchDevice>& devices) {
    double fastest = INFINITY;
    for (const BenchResult& result : row.results) {
        fastest = result.error.empty() ? std::min(fastest, result.microseconds) : fastest;
    }
    for (size_t index = 0; index < devices.size(); ++index) {
        const BenchResult& result = row.results[index];
        std::printf("%-14s %-10s ", index == 0 ? row.workload.c_str() : "",
                    devices[index].choice.c_str());
        if (!result.error.empty()) {
            std::puts(paint(Colour::Red, "failed: " + result.error).c_str());
            continue;
        }
        const std::string bar = paint(Colour::Green, speedBar(result.microseconds, fastest));
        const std::string verdict = result.agrees ? "" : paint(Colour::Red, "  results differ");
        std::printf("%12.1f  %s%s\n", result.microseconds, bar.c_str(), verdict.c_str());
    }
}

}  // namespace

void printBenchJson(const BenchReport& report) {
    Json json{{"sizes", report.sizes}, {"devices", Json::array()}, {"workloads", Json::array()}};
    for (const BenchDevice& device : report.devices) {
        json["devices"].push_back({{"device", device.choice}, {"name", device.name}});
    }
    for (const BenchRow& row : report.rows) {
        Json results = Json::array();
        for (size_t index = 0; index < row.results.size(); ++index) {
            results.push_back(toJson(row.results[index], report.devices[index]));
        }
        json["workloads"].push_back({{"name", row.workload}, {"results", results}});
    }
    std::puts(json.dump(2, ' ', false, Json::error_handler_t::replace).c_str());
}

void printBenchTable(const BenchReport& report) {
    for (const BenchDevice& device : report.devices) {
        std::printf("%-10s %s\n", device.choice.c_str(), device.name.c_str());
    }
    std::printf("\n%-14s %-10s %12s  speed (%s sizes)\n", "workload", "device", "us a call",
                report.sizes.c_str());
    for (const BenchRow& row : report.rows) {
        printRow(row, report.devices);
    }
}

}  // namespace anyfire::cli
