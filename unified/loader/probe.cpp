#include "loader/probe.hpp"

#include <algorithm>
#include <charconv>
#include <csignal>
#include <cstdio>
#include <future>

#include "loader/file_checks.hpp"
#include "loader/findings.hpp"
#include "loader/install.hpp"
#include "system/circumstances.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/library_search.hpp"
#include "system/process.hpp"
#include "system/text.hpp"
#include "system/trace.hpp"

namespace anyfire::loader {
namespace {

using Clock = std::chrono::steady_clock;
using Kind = Record::Kind;
using End = system::Outcome::End;

// Eight GPUs without persistence mode take about two seconds each to wake.
constexpr double defaultDeadlineSeconds = 30;
constexpr double longestDeadlineSeconds = 3600;
constexpr int deadlinesInAll = 3;

struct Attempt {
    system::Outcome outcome;
    Report report;

    bool survived() const { return report.finished; }
    bool hung() const { return outcome.end == End::TimedOut; }
};

/// Our own trace lines are passed on, and kept out of the evidence.
void relayTrace(std::string& errors) {
    std::string rest;
    for (const std::string& line : system::split(errors, "\n")) {
        if (line.starts_with("[anyfire ")) {
            std::fprintf(stderr, "%s\n", line.c_str());
        } else {
            rest += line + "\n";
        }
    }
    errors = rest;
}

Strings howItEnded(const Attempt& attempt) {
    Strings evidence = {"the probe process " + attempt.outcome.describeEnd()};
    if (!attempt.report.lastStep.empty()) {
        evidence.push_back("its last step: " + attempt.report.lastStep);
    }
    addLog(evidence, "stdout", attempt.outcome.output);
    addLog(evidence, "stderr", attempt.outcome.errors);
    return evidence;
}

/// These come from the kernel's limits or from another process, not from the code that was running.
bool killedFromOutside(const system::Outcome& outcome) {
    constexpr int signals[] = {SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGSYS, SIGXCPU, SIGXFSZ};
    return outcome.end == End::Signalled &&
           std::find(std::begin(signals), std::end(signals), outcome.code) != std::end(signals);
}

Finding explainHang(const std::string& culprit, bool isDriver) {
    const double seconds = std::chrono::duration<double>(probeDeadline()).count();
    Finding finding{.summary = text("{} did not answer within {:g} s", culprit, seconds),
                    .fixes = {text("If the machine is only slow: export ANYFIRE_PROBE_TIMEOUT={:g}",
                                   std::max(seconds * 4, defaultDeadlineSeconds))}};
    if (isDriver) {
        finding.cause = "driver-hung";
        finding.fixes.insert(finding.fixes.begin(),
                             "Look for Xid errors in dmesg and for a stuck MPS daemon, or reboot");
    } else {
        finding.cause = "plugin-hung";
    }
    return finding;
}

Finding explainCrash(const Attempt& attempt, const std::string& culprit, bool isDriver) {
    Finding finding{.summary = text("{} ended the process that tried it, which {}", culprit,
                                    attempt.outcome.describeEnd()),
                    .fixes = {text("Reinstall {}, or change to another version", culprit)}};
    if (attempt.report.causeIfFatal == "blas-kernel-not-found") {
        finding.cause = attempt.report.causeIfFatal;
        finding.summary =
            "the BLAS library ends the process at its first call, as it would at a "
            "program's first matrix product";
        finding.fixes = {
            "Complete the BLAS install (with MKL, its core and kernel libraries), or set "
            "ANYFIRE_BLAS_LIBRARY and ANYFIRE_LAPACK_LIBRARY to another"};
    } else if (!attempt.report.causeIfFatal.empty()) {
        finding.cause = attempt.report.causeIfFatal;
        finding.summary = text("the probe process {} at this step: {}",
                               attempt.outcome.describeEnd(), attempt.report.lastStep);
        finding.fixes = {"Reinstall the library that this step uses"};
    } else if (isDriver) {
        finding.cause = "driver-crashed";
    } else {
        finding.cause = "plugin-crashed";
    }
    if (system::tightlyLimited() || system::variable("LD_PRELOAD")) {
        finding.certainty = Certainty::Likely;
        finding.fixes.insert(finding.fixes.begin(),
                             "First try without the limit or preloaded library in the evidence");
    }
    return finding;
}

/// `driver` is empty where the plugin itself was running.
Finding explainDeath(const Attempt& attempt, const std::string& plugin, const std::string& driver) {
    if (killedFromOutside(attempt.outcome)) {
        return unknownFailure(text("the probe process {}, which points to a limit, a sandbox or "
                                   "another process",
                                   attempt.outcome.describeEnd()),
                              howItEnded(attempt));
    }
    const bool isDriver = !driver.empty();
    const std::string culprit = isDriver ? "the driver " + driver : "the plugin " + plugin;
    Finding finding =
        attempt.hung() ? explainHang(culprit, isDriver) : explainCrash(attempt, culprit, isDriver);
    finding.evidence = howItEnded(attempt);
    addCircumstances(finding.evidence);
    return finding;
}

Finding explainConflict(const Attempt& attempt, const std::string& driver, const Strings& kept) {
    Finding finding{
        .cause = "icd-conflict",
        .summary = text("{} works alone, but not in one process with {}, so it is left out", driver,
                        system::join(kept, " and ")),
        .evidence = howItEnded(attempt),
        .fixes = {"To choose between them, set OCL_ICD_VENDORS to a folder that holds the .icd "
                  "file of only one"}};
    return finding;
}

Finding explainNoProbe(const std::string& reason, Strings evidence) {
    addCircumstances(evidence);
    return {.cause = "probe-unavailable",
            .summary =
                "no helper process could be started, so drivers are loaded directly, and "
                "one that crashes or hangs takes the program with it",
            .evidence = {reason, system::join(evidence, "\n")},
            .fixes = {text("Check that {} is installed, and that this program may start processes",
                           probePath())}};
}

/// One request, and the further probes that it takes to find which drivers are at fault.
class Investigation {
  public:
    explicit Investigation(const ProbeRequest& request)
        : request_(request), cutoff_(Clock::now() + deadlinesInAll * probeDeadline()) {}

    Report run() {
        Attempt first = attempt(request_, avoidedPaths());
        if (!first.report.started) {
            Report report;
            report.add(recordOf(Kind::Warning, explainNoProbe(probePath(), howItEnded(first))));
            return report;
        }
        if (!first.survived() && request_.thorough && !first.report.causeIfFatal.empty()) {
            // A library that loads on first use costs its functions, not the backend.
            warnings_.push_back(explainDeath(first, request_.plugin, ""));
            request_.thorough = false;
            first = attempt(request_, avoidedPaths());
        }
        drivers_ = first.report.drivers;
        const Strings suspects = remainingDrivers();
        if (first.survived() || !first.report.surveyed || suspects.size() <= 1 ||
            killedFromOutside(first.outcome)) {
            return finish(first);
        }
        const std::optional<Attempt> lastGood = isolate(first, suspects);
        if (!lastGood) {
            return finish(first);
        }
        const bool triedTheRightDevice = request_.trial.value_or(anyDevice) == anyDevice;
        return finish(triedTheRightDevice ? *lastGood : attempt(request_, avoidedPaths()));
    }

  private:
    Attempt attempt(const ProbeRequest& request, const Strings& avoided) const {
        system::Command command{
            .arguments = {probePath(), request.plugin, request.thorough ? "thorough" : "contact",
                          request.trial ? std::to_string(*request.trial) : "none"},
            .variables = {system::hostLibrariesVariable()},
            .deadline = std::min(probeDeadline(), std::chrono::ceil<std::chrono::milliseconds>(
                                                      cutoff_ - Clock::now()))};
        command.arguments.insert(command.arguments.end(), avoided.begin(), avoided.end());
        trace(Topic::Load, "starting {}", system::join(command.arguments, " "));
        Attempt result{system::run(command)};
        relayTrace(result.outcome.errors);
        result.report.addEncoded(result.outcome.report);
        trace(Topic::Load, "the probe {}", result.outcome.describeEnd());
        return result;
    }

    Attempt attemptWithOnly(const Strings& wanted) const {
        ProbeRequest request = request_;
        if (request.trial) {
            request.trial = anyDevice;  // Devices have other numbers when drivers are left out.
        }
        return attempt(request, without(drivers_, wanted));
    }

    static Strings without(Strings all, const Strings& unwanted) {
        for (const std::string& value : unwanted) {
            std::erase(all, value);
        }
        return all;
    }

    Strings avoidedPaths() const { return Report{.avoided = request_.avoided}.avoidedPaths(); }
    Strings remainingDrivers() const { return without(drivers_, avoidedPaths()); }

    /// Avoids each driver that dies alone, then each that dies beside those kept so far. Gives the
    /// attempt that had just the drivers that are left, if any are.
    std::optional<Attempt> isolate(const Attempt& together, Strings suspects) {
        if (together.hung()) {
            // Where the last step names the driver, waiting for it a second time adds nothing.
            for (const std::string& driver : Strings(suspects)) {
                if (together.report.lastStep.ends_with(driver)) {
                    request_.avoided.push_back({driver, explainDeath(together, "", driver)});
                    std::erase(suspects, driver);
                }
            }
        }
        std::vector<std::future<Attempt>> alone;
        for (const std::string& driver : suspects) {
            alone.push_back(std::async(std::launch::async | std::launch::deferred,
                                       [this, driver] { return attemptWithOnly({driver}); }));
        }
        for (const std::future<Attempt>& future : alone) {
            future.wait();
        }
        Strings kept;
        std::optional<Attempt> lastGood;
        for (size_t i = 0; i < suspects.size(); ++i) {
            const std::string& driver = suspects[i];
            Attempt result = alone[i].get();
            if (!result.survived()) {
                request_.avoided.push_back({driver, explainDeath(result, "", driver)});
                continue;
            }
            Strings joined = kept;
            joined.push_back(driver);
            if (!kept.empty()) {
                result = attemptWithOnly(joined);
            }
            if (result.survived()) {
                kept = joined;
                lastGood = std::move(result);
            } else {
                request_.avoided.push_back({driver, explainConflict(result, driver, kept)});
            }
        }
        return lastGood;
    }

    Report finish(const Attempt& last) {
        Report report = last.report;
        const Strings suspects = remainingDrivers();
        if (last.survived()) {
            Strings printed;
            addLog(printed, "the drivers printed", last.outcome.output + last.outcome.errors);
            for (const std::string& line : printed) {
                report.add({Kind::Note, {line}});
            }
            for (Finding& blocker : report.blockers) {
                blocker.evidence.insert(blocker.evidence.end(), printed.begin(), printed.end());
            }
        } else if (drivers_.empty() || !report.surveyed) {
            report.fail(explainDeath(last, request_.plugin, ""));
        } else {
            if (!suspects.empty()) {
                const std::string names = system::join(suspects, " or ");
                request_.avoided.push_back({suspects[0], explainDeath(last, "", names)});
            }
            report.add(finishedRecord(false));
        }
        for (const AvoidedDriver& driver : request_.avoided) {
            report.add(avoidedRecord(driver.path, driver.finding));
        }
        for (const Finding& warning : warnings_) {
            report.add(recordOf(Kind::Warning, warning));
        }
        return report;
    }

    ProbeRequest request_;
    Clock::time_point cutoff_;
    Strings drivers_;
    std::vector<Finding> warnings_;
};

}  // namespace

std::chrono::milliseconds probeDeadline() {
    const std::string setting = system::variable("ANYFIRE_PROBE_TIMEOUT").value_or("");
    double seconds = 0;
    std::from_chars(setting.data(), setting.data() + setting.size(), seconds);
    seconds = seconds > 0 ? std::min(seconds, longestDeadlineSeconds) : defaultDeadlineSeconds;
    return std::chrono::ceil<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
}

Report probe(const ProbeRequest& request) {
    if (const auto distrust = checkTrust(probePath())) {
        Report report;
        report.add(recordOf(Kind::Warning, explainNoProbe(distrust->summary, distrust->evidence)));
        return report;
    }
    return Investigation(request).run();
}

}  // namespace anyfire::loader
