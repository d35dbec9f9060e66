#include "loader/verdicts.hpp"

#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "system/circumstances.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/library_search.hpp"
#include "system/ownership.hpp"
#include "system/root.hpp"
#include "system/text.hpp"
#include "system/trace.hpp"

namespace anyfire::loader {
namespace {

constexpr int64_t deathLifetimeSeconds = 60;
constexpr size_t maxVerdicts = 256;
constexpr size_t digestLength = 16;

std::string digestOf(std::string_view bytes) {
    return text("{:016x}", XXH3_64bits(bytes.data(), bytes.size()));
}

int64_t secondsSinceBoot() {
    timespec now{};
    clock_gettime(CLOCK_BOOTTIME, &now);
    return now.tv_sec;
}

/// What tells one setting from another. Machines that share a home folder get different keys.
std::string keyFor(const std::string& plugin) {
    utsname machine{};
    uname(&machine);
    Strings parts = system::relevantVariables();
    std::erase_if(parts,
                  [](const std::string& part) { return part.starts_with("ANYFIRE_BACKEND="); });
    parts.insert(parts.end(),
                 {plugin, machine.nodename, system::hostLibrariesVariable(),
                  system::readFile("/proc/sys/kernel/random/boot_id").value_or(""),
                  system::readFile("/proc/self/cgroup").value_or(""), system::fileIdentity(plugin),
                  system::fileIdentity(system::rooted("/etc/ld.so.cache"))});
    return system::join(parts, "\n");
}

/// The key, with the present state of all that the plugin said that it depends on.
std::string stateDigest(const std::string& key, const Report& report) {
    Strings parts = {key};
    for (const Strings* paths : {&report.drivers, &report.files}) {
        for (const std::string& path : *paths) {
            parts.push_back(system::fileIdentity(path));
        }
    }
    for (const std::string& name : report.variables) {
        const std::optional<std::string> value = system::rawVariable(name.c_str());
        parts.push_back(value ? "=" + *value : "unset");
    }
    return digestOf(system::join(parts, "\n"));
}

/// Empty if there is no folder that only this user can write to.
std::string verdictFolder() {
    // Services and containers often have no home, and name a folder for kernels instead.
    for (const std::string& base :
         {system::cacheDirectory().path, system::kernelCacheDirectory().path}) {
        std::string folder = system::joinPath(base, "verdicts");
        if (!base.empty() && !system::makePrivateDirectory(folder)) {
            return folder;
        }
    }
    return "";
}

void dropOldest(const std::string& folder) {
    std::vector<std::pair<time_t, std::string>> files;
    for (const std::string& name : system::listDirectory(folder)) {
        struct stat facts {};
        const std::string path = system::joinPath(folder, name);
        if (stat(path.c_str(), &facts) == 0) {
            files.emplace_back(facts.st_mtime, path);
        }
    }
    std::sort(files.rbegin(), files.rend());
    for (size_t i = maxVerdicts - 1; i < files.size(); ++i) {
        unlink(files[i].second.c_str());
    }
}

}  // namespace

// The file is a checksum of the rest, the state's digest, the time on a line, and the records.
std::string encodeVerdict(const std::string& key, const Report& report, int64_t now) {
    const std::string body = text("{}{}\n{}", stateDigest(key, report), now, report.transcript);
    return digestOf(body) + body;
}

std::optional<Report> decodeVerdict(std::string_view bytes, const std::string& key, int64_t now) {
    const size_t lineEnd = bytes.find('\n', 2 * digestLength);
    if (lineEnd == std::string_view::npos ||
        bytes.substr(0, digestLength) != digestOf(bytes.substr(digestLength))) {
        return std::nullopt;
    }
    Report report;
    report.addEncoded(bytes.substr(lineEnd + 1));
    const auto written =
        system::parseInteger(bytes.substr(2 * digestLength, lineEnd - 2 * digestLength));
    const bool expired = !written || *written > now || *written < now - deathLifetimeSeconds;
    if (!report.finished || (!report.avoided.empty() && expired) ||
        bytes.substr(digestLength, digestLength) != stateDigest(key, report)) {
        return std::nullopt;
    }
    return report;
}

std::optional<Report> recallVerdict(const std::string& plugin) {
    const std::string folder = verdictFolder();
    if (folder.empty()) {
        return std::nullopt;
    }
    const std::string key = keyFor(plugin);
    const std::string path = system::joinPath(folder, digestOf(key));
    std::optional<Report> report =
        decodeVerdict(system::readFile(path).value_or(""), key, secondsSinceBoot());
    if (report) {
        trace(Topic::Load, "{}: using the verdict in {}", plugin, path);
        report->notes.push_back("this verdict was remembered in " + path);
    }
    return report;
}

void rememberVerdict(const std::string& plugin, const Report& report) {
    const std::string folder = verdictFolder();
    if (folder.empty()) {
        return;
    }
    const std::string key = keyFor(plugin);
    const std::string path = system::joinPath(folder, digestOf(key));
    if (!report.usable && report.avoided.empty()) {
        unlink(path.c_str());
        return;
    }
    dropOldest(folder);
    if (const int error =
            system::replaceFile(path, encodeVerdict(key, report, secondsSinceBoot()))) {
        trace(Topic::Load, "{}: {}", path, system::errorText(error));
    }
}

void forgetVerdict(const std::string& plugin) { rememberVerdict(plugin, Report()); }

}  // namespace anyfire::loader
