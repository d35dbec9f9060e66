#include "cpu/machine.hpp"

#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/root.hpp"

namespace anyfire::cpu {
namespace {

using system::Strings;

/// The folders of this process's cgroup and of those above it, in both versions' hierarchies.
Strings cgroupFolders(const std::string& controller) {
    Strings folders;
    const std::string groups = system::readFile(system::rooted("/proc/self/cgroup")).value_or("");
    for (const std::string& line : system::split(groups, "\n")) {
        // number:controllers:path, where version 2 names no controllers
        const Strings fields = system::split(line, ":");
        if (fields.size() < 3) {
            continue;
        }
        const Strings controllers = system::split(fields[1], ",");
        if (!fields[1].empty() &&
            std::count(controllers.begin(), controllers.end(), controller) == 0) {
            continue;
        }
        std::string folder =
            system::rooted(fields[1].empty() ? "/sys/fs/cgroup" : "/sys/fs/cgroup/" + controller);
        folders.push_back(folder);
        const size_t pathStart = fields[0].size() + fields[1].size() + 2;
        for (const std::string& name : system::split(line.substr(pathStart), "/")) {
            if (!name.empty()) {
                folder = system::joinPath(folder, name);
                folders.push_back(folder);
            }
        }
    }
    return folders;
}

/// A positive number among a file's words. "max" and -1, which mean no limit, give nothing.
std::optional<int64_t> readLimit(const std::string& folder, const char* name, size_t word = 0) {
    const Strings words =
        system::splitList(system::readFile(system::joinPath(folder, name)).value_or(""), " \n");
    const auto number = word < words.size() ? system::parseInteger(words[word]) : std::nullopt;
    return number.value_or(0) > 0 ? number : std::nullopt;
}

}  // namespace

int64_t processorsInAffinityMask() {
    std::array<cpu_set_t, 8> mask{};  // the kernel refuses a mask smaller than its own
    if (sched_getaffinity(getpid(), sizeof(mask), mask.data()) != 0) {
        return sysconf(_SC_NPROCESSORS_ONLN);
    }
    return CPU_COUNT_S(sizeof(mask), mask.data());
}

std::optional<unsigned> requestedThreads() {
    const int64_t threads =
        system::parseInteger(system::variable(threadsVariable).value_or("")).value_or(0);
    if (threads < 1 || threads > mostThreads) {
        return std::nullopt;
    }
    return static_cast<unsigned>(threads);
}

unsigned usableProcessors() {
    int64_t processors = processorsInAffinityMask();
    const auto limitTo = [&](int64_t quota, std::optional<int64_t> period) {
        if (period) {
            processors = std::min(processors, (quota - 1) / *period + 1);
        }
    };
    for (const std::string& folder : cgroupFolders("cpu")) {
        if (const auto quota = readLimit(folder, "cpu.max")) {
            limitTo(*quota, readLimit(folder, "cpu.max", 1));
        } else if (const auto older = readLimit(folder, "cpu.cfs_quota_us")) {
            limitTo(*older, readLimit(folder, "cpu.cfs_period_us"));
        }
    }
    return static_cast<unsigned>(std::clamp<int64_t>(processors, 1, mostThreads));
}

uint64_t usableMemoryBytes() {
    int64_t bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    for (const std::string& folder : cgroupFolders("memory")) {
        for (const char* name : {"memory.max", "memory.limit_in_bytes"}) {
            bytes = std::min(bytes, readLimit(folder, name).value_or(bytes));
        }
    }
    return static_cast<uint64_t>(bytes);
}

Processor describeProcessor() {
    utsname kernel{};
    uname(&kernel);
    Processor processor = {std::string(kernel.machine) + " processor", "Unknown"};
#ifdef __x86_64__
    // /proc/cpuinfo has the same words, but takes milliseconds to read on a large machine.
    constexpr unsigned firstNameLeaf = 0x80000002;
    unsigned words[3][4] = {};
    char name[sizeof(words) + 1] = {};
    for (unsigned leaf = 0; leaf < 3; ++leaf) {
        unsigned* part = words[leaf];
        __get_cpuid(firstNameLeaf + leaf, part, part + 1, part + 2, part + 3);
    }
    std::memcpy(name, words, sizeof(words));
    if (!system::trim(name).empty()) {
        processor.name = system::trim(name);
    }
    if (__builtin_cpu_is("intel") || __builtin_cpu_is("amd")) {
        processor.vendor = __builtin_cpu_is("intel") ? "Intel" : "AMD";
    }
#elif defined(__aarch64__)
    processor.vendor = "ARM";
#endif
    return processor;
}

}  // namespace anyfire::cpu
