#include "loader/findings.hpp"

#include <algorithm>

#include "loader/install.hpp"
#include "loader/settings.hpp"
#include "system/circumstances.hpp"
#include "system/library_search.hpp"
#include "system/text.hpp"

namespace anyfire::loader {
namespace {

constexpr size_t maxLogLines = 200;
constexpr size_t maxLogLineBytes = 2000;

void makePrintable(std::string& value) { value = system::printable(value); }

/// A compiler's log comes as one text; each of its lines becomes an entry.
void makePrintable(Strings& values) {
    Strings lines;
    for (const std::string& value : values) {
        for (const std::string& line : system::split(value, "\n")) {
            if (!line.empty()) {
                lines.push_back(system::printable(line));
            }
        }
    }
    values = std::move(lines);
}

void makePrintable(Finding& finding) {
    makePrintable(finding.cause);
    makePrintable(finding.summary);
    makePrintable(finding.evidence);
    makePrintable(finding.fixes);
    // Plugins do not know where the tool is, and it may not be on PATH.
    constexpr std::string_view tool = "anyfire";
    for (std::string& fix : finding.fixes) {
        if (fix.starts_with(text("{} ", tool))) {
            fix.replace(0, tool.size(), toolCommand());
        }
    }
}

template <class... Values>
void makeAllPrintable(Values&... values) {
    (makePrintable(values), ...);
}

std::string shortened(const std::string& value, size_t bytes) {
    constexpr std::string_view ellipsis = "...";
    if (value.size() <= bytes) {
        return value;
    }
    return text("{}{}", system::clip(value, std::max(bytes, ellipsis.size()) - ellipsis.size()),
                ellipsis);
}

/// Under a tight limit, sound files look damaged and sound drivers fail.
void weighLimits(Finding& finding) {
    if (finding.cause == "process-limit") {
        return;
    }
    const std::string words =
        system::lowercase(finding.summary + system::join(finding.evidence, "\n"));
    const auto shows = [&](const std::string& symptom) { return system::contains(words, symptom); };
    const bool couldBeAnything = finding.cause == "unknown" ||
                                 finding.cause == "kernel-compile-failed" ||
                                 finding.cause.ends_with("-crashed");
    for (const system::TightLimit& limit : system::tightLimits()) {
        const bool reached = std::any_of(limit.symptoms.begin(), limit.symptoms.end(), shows);
        if (reached && finding.cause != "device-busy") {
            finding.evidence.insert(finding.evidence.begin(), finding.summary);
            finding = {.cause = "process-limit",
                       .certainty = Certainty::Likely,
                       .summary = limit.words + ", which is too little",
                       .evidence = finding.evidence,
                       .fixes = {limit.fix}};
            return;
        }
        if (reached || couldBeAnything) {
            finding.certainty = std::max(finding.certainty, Certainty::Likely);
            system::addOnce(finding.evidence, limit.words);
            finding.fixes.insert(finding.fixes.begin(), limit.fix);
        }
    }
}

std::string refusalText(const Status& status, size_t room) {
    const char* doubt = status.certainty == Certainty::Likely ? "likely " : "";
    std::string message = shortened(
        text("{} is unavailable ({}{}): {}", status.backend, doubt, status.cause, status.summary),
        status.fixes.empty() ? room : room * 2 / 3);
    // Half a command is worse than none, so what does not fit is left to the tool.
    const auto addLine = [&](std::string_view label, const std::string& line) {
        if (message.size() + label.size() + line.size() <= room) {
            message.append(label).append(line);
        }
    };
    for (const std::string& fix : status.fixes) {
        addLine("\nFix: ", fix);
    }
    for (const Finding& blocker : status.blockers) {
        if (blocker.cause != status.cause) {
            addLine("\nAlso: ", text("{}: {}", blocker.cause, blocker.summary));
        }
    }
    for (const std::string& line : status.evidence) {
        addLine("\nSeen: ", line);
    }
    return message;
}

}  // namespace

void addCircumstances(Strings& evidence) {
    for (const Strings& lines : {system::unusualCircumstances(), system::relevantVariables()}) {
        for (const std::string& line : lines) {
            system::addOnce(evidence, line);
        }
    }
}

Finding unknownFailure(const std::string& summary, Strings evidence) {
    return {.cause = "unknown",
            .certainty = Certainty::Unknown,
            .summary = summary,
            .evidence = std::move(evidence)};
}

void addLog(Strings& evidence, std::string_view label, std::string_view log) {
    const Strings lines = system::split(log, "\n");
    for (size_t i = lines.size() - std::min(lines.size(), maxLogLines); i < lines.size(); ++i) {
        if (!system::trim(lines[i]).empty()) {
            evidence.push_back(text("{}: {}", label, shortened(lines[i], maxLogLineBytes)));
        }
    }
}

void conclude(Status& status, std::string_view headline) {
    for (Finding& blocker : status.blockers) {
        weighLimits(blocker);
        if (blocker.certainty == Certainty::Unknown) {
            addCircumstances(blocker.evidence);
            if (blocker.fixes.empty()) {
                blocker.fixes.emplace_back("anyfire doctor --verbose  # to attach to a bug report");
            }
        }
        makePrintable(blocker);
    }
    for (Finding& warning : status.warnings) {
        weighLimits(warning);
        makePrintable(warning);
    }
    for (DeviceInfo& device : status.devices) {
        makeAllPrintable(device.name, device.platform, device.toolkit, device.compute);
    }
    for (Component& component : status.components) {
        makeAllPrintable(component.name, component.path, component.version, component.cause);
    }
    makeAllPrintable(status.path, status.summary, status.hardware, status.notes);

    status.available = status.blockers.empty();
    if (status.available) {
        return;
    }
    const auto named =
        std::find_if(status.blockers.begin(), status.blockers.end(),
                     [&](const Finding& blocker) { return blocker.cause == headline; });
    const Finding& first = named == status.blockers.end() ? status.blockers.front() : *named;
    status.cause = first.cause;
    status.certainty = first.certainty;
    status.summary = first.summary;
    status.evidence = first.evidence;
    status.fixes.clear();
    for (const Finding& blocker : status.blockers) {
        for (const std::string& fix : blocker.fixes) {
            system::addOnce(status.fixes, fix);
        }
    }
}

Status statusOf(const std::string& backend, const std::string& path, const Report& report) {
    Status status{.backend = backend,
                  .path = path,
                  .devices = report.devices,
                  .components = report.components,
                  .hardware = report.hardware,
                  .notes = report.notes};
    const bool usable = report.usable && !report.devices.empty();
    std::vector<Finding>& obstacles = usable ? status.warnings : status.blockers;
    for (const AvoidedDriver& driver : report.avoided) {
        obstacles.push_back(driver.finding);
    }
    obstacles.insert(obstacles.end(), report.blockers.begin(), report.blockers.end());
    status.warnings.insert(status.warnings.end(), report.warnings.begin(), report.warnings.end());
    for (const std::optional<Finding>& warning : {checkLibraryPath(), checkProbeDeadline()}) {
        if (warning) {
            status.warnings.push_back(*warning);
        }
    }
    if (usable) {
        const size_t count = report.devices.size();
        const std::string& first = report.devices[defaultDevice(report.devices)].name;
        status.summary = count == 1 ? first : text("{} devices, starting on {}", count, first);
    } else if (status.blockers.empty()) {
        status.blockers.push_back(unknownFailure("the plugin gave no device and no reason", {}));
    }
    conclude(status, report.headline);
    return status;
}

Status blockedStatus(const std::string& backend, const Finding& finding) {
    Status status{.backend = backend, .blockers = {finding}};
    conclude(status);
    return status;
}

Status noSuchDevice(const Status& available, int index) {
    const std::vector<DeviceInfo>& devices = available.devices;
    Finding finding{
        .cause = "device-selection-invalid",
        .summary = text("there is no device {}; wanted 0 to {}", index, devices.size() - 1),
        .fixes = {text("Choose one of its devices, such as {}:0", available.backend)}};
    for (size_t i = 0; i < devices.size(); ++i) {
        finding.evidence.push_back(text("{}:{} is {}", available.backend, i, devices[i].name));
    }
    Status status = available;
    status.blockers = {finding};
    conclude(status);
    return status;
}

std::string errorTextOf(const std::vector<Status>& refusals, size_t bytes) {
    const std::string verb = refusals.size() == 1 ? "why " + refusals.front().backend : "doctor";
    const std::string ending = shortened(text("More: {} {}", toolCommand(), verb), bytes / 2);
    std::string message;
    for (const Status& status : refusals) {
        message += refusalText(status,
                               std::max<size_t>((bytes - ending.size()) / refusals.size(), 1) - 1) +
                   "\n";
    }
    return message + ending;
}

}  // namespace anyfire::loader
