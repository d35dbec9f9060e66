// The variables that steer loading, and what can be wrong with them.
#pragma once

#include <anyfire/status_data.hpp>
#include <chrono>
#include <optional>

namespace anyfire::loader {

/// ANYFIRE_PROBE_TIMEOUT: how long one probe may take.
std::chrono::milliseconds probeDeadline();

/// A fix that gives a slow machine more time.
std::string longerDeadlineFix();

/// A warning if ANYFIRE_PROBE_TIMEOUT is set to something that is not a time.
std::optional<Finding> checkProbeDeadline();

/// A warning if the dynamic loader will not read LD_LIBRARY_PATH as it was meant.
std::optional<Finding> checkLibraryPath();

}  // namespace anyfire::loader
