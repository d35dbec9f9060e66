#include "loader/probe.hpp"

#include <algorithm>
#include <csignal>
#include <cstdio>
#include <future>

#include "loader/deaths.hpp"
#include "loader/file_checks.hpp"
#include "loader/findings.hpp"
#include "loader/install.hpp"
#include "loader/settings.hpp"
#include "system/files.hpp"
#include "system/library_search.hpp"
#include "system/process.hpp"
#include "system/text.hpp"
#include "system/trace.hpp"

namespace anyfire::loader {
namespace {

using Clock = std::chrono::steady_clock;
using Kind = Record::Kind;

constexpr int deadlinesInAll = 3;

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
        // A helper that was only too slow to start is no reason to risk this process.
        if (first.hung() && !first.report.started) {
            first.report.add({Kind::Started});
        }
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
        // If it died again, that finding says the same.
        for (const Finding& warning : last.survived() ? warnings_ : std::vector<Finding>()) {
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

Report probe(const ProbeRequest& request) {
    if (const auto distrust = checkTrust(probePath())) {
        Report report;
        report.add(recordOf(Kind::Warning, explainNoProbe(distrust->summary, distrust->evidence)));
        return report;
    }
    return Investigation(request).run();
}

}  // namespace anyfire::loader
