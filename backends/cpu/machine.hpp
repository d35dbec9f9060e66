// What this process may use of the machine.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace anyfire::cpu {

inline constexpr const char* threadsVariable = "ANYFIRE_NUM_THREADS";
inline constexpr unsigned mostThreads = 1024;

/// The variable's value, if it is a number from 1 to mostThreads.
std::optional<unsigned> requestedThreads();

int64_t processorsInAffinityMask();

/// The processors in the affinity mask, or fewer if the cgroup's quota pays for fewer.
unsigned usableProcessors();

/// The machine's memory, or the cgroup's limit if that is less.
uint64_t usableMemoryBytes();

struct Processor {
    std::string name;
    std::string vendor;
};

Processor describeProcessor();

}  // namespace anyfire::cpu
