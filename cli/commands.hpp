// The commands that report on the machine. Each gives its exit status.
#pragma once

#include <string>
#include <vector>

namespace anyfire::cli {

constexpr int exitSuccess = 0;
constexpr int exitUnavailable = 1;
constexpr int exitUsage = 2;

struct Output {
    bool json = false;
    bool verbose = false;
};

int runInfo(const Output& output);
int runWhy(const std::string& backend, const Output& output);
int runDoctor(const std::vector<std::string>& required, const Output& output);
int runLibrary(const std::string& path, const Output& output);

}  // namespace anyfire::cli
