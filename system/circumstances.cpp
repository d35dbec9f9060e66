#include "system/circumstances.hpp"

#include <sys/auxv.h>
#include <sys/resource.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <algorithm>

#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/root.hpp"
#include "system/text.hpp"

namespace anyfire::system {
namespace {

constexpr std::string_view relevantPrefixes[] = {
    "ANYFIRE_",
    "AF_",
    "CUDA_",
    "NVIDIA_VISIBLE_DEVICES",
    "NVIDIA_DRIVER_CAPABILITIES",
    "OCL_",
    "OPENCL_",
    "POCL_",
    "RUSTICL_",
    "ROCR_VISIBLE_DEVICES",
    "HSA_",
    "LD_AUDIT",
    "LD_BIND",
    "LD_LIBRARY_PATH",
    "LD_PRELOAD",
    "CONDA_PREFIX=",
    "VIRTUAL_ENV=",
};

constexpr std::string_view secretWords[] = {"KEY", "TOKEN", "SECRET", "PASSW", "CREDENTIAL"};

struct Limit {
    int resource;
    rlim_t usual;  // Anything less is worth a mention.
    rlim_t unit;
    char option;  // of ulimit
    const char* words;
    const char* symptoms;
};

constexpr const char* memorySymptoms =
    "cannot allocate memory|failed to map segment|out of memory|out of host memory|"
    "out_of_host_memory|bad_alloc";

constexpr Limit limits[] = {
    {RLIMIT_AS, RLIM_INFINITY, 1024, 'v', "KiB of address space", memorySymptoms},
    {RLIMIT_DATA, RLIM_INFINITY, 1024, 'd', "KiB of data", memorySymptoms},
    {RLIMIT_FSIZE, RLIM_INFINITY, 1024, 'f', "KiB in a file", "sigxfsz|file too large"},
    {RLIMIT_STACK, rlim_t{1} << 20, 1024, 's', "KiB of stack", ""},
    {RLIMIT_NOFILE, 256, 1, 'n', "open files", "too many open files"},
    {RLIMIT_NPROC, 256, 1, 'u', "processes and threads", "resource temporarily unavailable"},
};

std::string liftingFix(const Limit& limit, const rlimit& value) {
    if (value.rlim_max == value.rlim_cur) {
        return text("Run it from a shell or job that does not set ulimit -{}", limit.option);
    }
    return text(
        "ulimit -S -{} {}", limit.option,
        value.rlim_max == RLIM_INFINITY ? "unlimited" : text("{}", value.rlim_max / limit.unit));
}

void addSandboxes(Strings& lines) {
    if (getauxval(AT_SECURE)) {
        lines.push_back(
            "this program is set-id or has file capabilities, so AnyFire's variables "
            "and LD_LIBRARY_PATH are ignored");
    }
    const std::string status = readFile(rooted("/proc/self/status")).value_or("");
    if (contains(status, "Seccomp:\t2")) {
        lines.push_back("a seccomp filter restricts this process's system calls");
    }
    if (contains(status, "TracerPid:") && !contains(status, "TracerPid:\t0\n")) {
        lines.push_back("a debugger or tracer is attached to this process");
    }
    if (const auto bytes =
            parseInteger(readFile(rooted("/sys/fs/cgroup/memory.max")).value_or(""))) {
        lines.push_back(text("this cgroup is limited to {} MiB of memory", *bytes >> 20));
    }
    if (!trim(readFile(rooted("/etc/ld.so.preload")).value_or("")).empty()) {
        lines.push_back("/etc/ld.so.preload adds libraries to every process");
    }
}

void addScratchFolders(Strings& lines) {
    for (const std::string& folder :
         {pathVariable("TMPDIR").value_or("/tmp"), std::string("/dev/shm")}) {
        struct statvfs space {};
        if (access(folder.c_str(), W_OK) != 0) {
            lines.push_back(text("{} cannot be written: {}", folder, errorText(errno)));
        } else if (statvfs(folder.c_str(), &space) == 0 && space.f_blocks > 0 &&
                   space.f_bavail * space.f_frsize < (1u << 20)) {
            lines.push_back(text("{} is full", folder));
        }
    }
}

}  // namespace

Strings relevantVariables() {
    Strings variables;
    for (char** next = environ; !getauxval(AT_SECURE) && next && *next; ++next) {
        const std::string_view entry = *next;
        const std::string_view name = entry.substr(0, entry.find('='));
        if (std::any_of(std::begin(relevantPrefixes), std::end(relevantPrefixes),
                        [&](std::string_view prefix) { return entry.starts_with(prefix); }) &&
            std::none_of(std::begin(secretWords), std::end(secretWords),
                         [&](std::string_view word) { return contains(name, word); }) &&
            !name.ends_with("_TRACE")) {
            variables.emplace_back(entry);
        }
    }
    std::sort(variables.begin(), variables.end());
    return variables;
}

Strings unusualCircumstances() {
    Strings lines;
    for (const TightLimit& limit : tightLimits()) {
        lines.push_back(limit.words);
    }
    addSandboxes(lines);
    addScratchFolders(lines);
    return lines;
}

std::vector<TightLimit> tightLimits() {
    std::vector<TightLimit> tight;
    for (const Limit& limit : limits) {
        rlimit value{};
        if (getrlimit(limit.resource, &value) == 0 && value.rlim_cur < limit.usual) {
            tight.push_back({text("this process is limited to {} {} (ulimit -{})",
                                  value.rlim_cur / limit.unit, limit.words, limit.option),
                             liftingFix(limit, value), splitList(limit.symptoms, "|")});
        }
    }
    return tight;
}

}  // namespace anyfire::system
