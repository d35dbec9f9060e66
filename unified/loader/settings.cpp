#include "loader/settings.hpp"

#include <algorithm>
#include <charconv>

#include "system/environment.hpp"
#include "system/library_search.hpp"
#include "system/text.hpp"

namespace anyfire::loader {
namespace {

using system::Strings;

constexpr const char* deadlineVariable = "ANYFIRE_PROBE_TIMEOUT";
// Eight GPUs without persistence mode take about two seconds each to wake.
constexpr double defaultDeadlineSeconds = 30;
constexpr double longestDeadlineSeconds = 3600;

/// Takes "45", "1.5 s", "1,5", "500ms" and "2 min".
std::optional<double> parseSeconds(std::string setting) {
    constexpr std::pair<std::string_view, double> units[] = {
        {"", 1}, {"s", 1}, {"sec", 1}, {"seconds", 1}, {"ms", 0.001}, {"m", 60}, {"min", 60}};
    std::replace(setting.begin(), setting.end(), ',', '.');
    const char* end = setting.data() + setting.size();
    double number = 0;
    const char* rest = std::from_chars(setting.data(), end, number).ptr;
    const std::string unit = system::lowercase(system::trim({rest, end}));
    for (const auto& [name, seconds] : units) {
        if (unit == name && number > 0) {
            return std::min(number * seconds, longestDeadlineSeconds);
        }
    }
    return std::nullopt;
}

double deadlineSeconds() {
    return parseSeconds(system::variable(deadlineVariable).value_or(""))
        .value_or(defaultDeadlineSeconds);
}

/// An entry without the quotes, space or carriage return that a settings file left on it.
std::string asMeant(const std::string& entry) {
    const size_t first = entry.find_first_not_of(" \t\r\n\"'");
    const size_t last = entry.find_last_not_of(" \t\r\n\"'");
    const std::string bare =
        first == std::string::npos ? "" : entry.substr(first, last - first + 1);
    return bare.starts_with('~') ? system::cleanPath(bare) : bare;
}

}  // namespace

std::chrono::milliseconds probeDeadline() {
    return std::chrono::ceil<std::chrono::milliseconds>(
        std::chrono::duration<double>(deadlineSeconds()));
}

std::string longerDeadlineFix() {
    return text("export {}={:g}  # if the machine is only slow", deadlineVariable,
                std::max(deadlineSeconds() * 4, defaultDeadlineSeconds));
}

std::optional<Finding> checkProbeDeadline() {
    const std::optional<std::string> setting = system::variable(deadlineVariable);
    if (!setting || parseSeconds(*setting)) {
        return std::nullopt;
    }
    return Finding{
        .cause = "bad-setting",
        .summary = text("{} is ignored, because it is not a time such as 45, 500ms or 2min",
                        deadlineVariable),
        .evidence = {text("{}={}", deadlineVariable, *setting)},
        .fixes = {text("unset {}", deadlineVariable)}};
}

std::optional<Finding> checkLibraryPath() {
    const Strings entries = system::libraryPathEntries();
    Strings sound;
    Finding finding{.cause = "bad-setting",
                    .summary =
                        "LD_LIBRARY_PATH has characters that the dynamic loader takes as part of a "
                        "folder's name"};
    for (size_t i = 0; i < entries.size(); ++i) {
        const std::string meant = asMeant(entries[i]);
        const bool isAbsolute = meant.starts_with('/') || meant.starts_with('$');
        if (isAbsolute) {
            sound.push_back(meant);
        } else {
            finding.cause = "search-path-relative";
            finding.summary =
                "LD_LIBRARY_PATH makes the choice of libraries depend on the working directory";
        }
        if (entries[i].empty()) {
            finding.evidence.push_back(
                text("entry {} is empty, which means the working directory", i + 1));
        } else if (!isAbsolute || meant != entries[i]) {
            finding.evidence.push_back(
                text("entry {} is {}", i + 1, system::shellQuote(entries[i])));
        }
    }
    if (finding.evidence.empty()) {
        return std::nullopt;
    }
    finding.fixes = {sound.empty() ? "unset LD_LIBRARY_PATH"
                                   : "export LD_LIBRARY_PATH=" +
                                         system::shellQuote(system::join(sound, ":"))};
    return finding;
}

}  // namespace anyfire::loader
