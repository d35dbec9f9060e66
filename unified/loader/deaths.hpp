// Why a probe did not come to its end.
#pragma once

#include "loader/report.hpp"
#include "system/process.hpp"

namespace anyfire::loader {

/// One run of the probe.
struct Attempt {
    system::Outcome outcome;
    Report report;

    bool survived() const { return report.finished; }
    bool hung() const { return outcome.end == system::Outcome::End::TimedOut; }
};

Strings howItEnded(const Attempt& attempt);

/// By the kernel's limits or by another process, not by the code that was running.
bool killedFromOutside(const system::Outcome& outcome);

/// `driver` is empty where the plugin itself was running.
Finding explainDeath(const Attempt& attempt, const std::string& plugin, const std::string& driver);

/// For a driver that dies only beside those `kept`.
Finding explainConflict(const Attempt& attempt, const std::string& driver, const Strings& kept);

}  // namespace anyfire::loader
