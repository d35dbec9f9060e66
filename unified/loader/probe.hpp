// First contact with a driver is made in another process, which may crash or hang in our place.
#pragma once

#include <chrono>
#include <optional>
#include <string>

#include "loader/report.hpp"

namespace anyfire::loader {

constexpr int anyDevice = -1;

struct ProbeRequest {
    std::string plugin;
    bool thorough = false;
    /// The device that is to run a kernel, or anyDevice for the default one.
    std::optional<int> trial;
    /// Drivers already known to die.
    std::vector<AvoidedDriver> avoided;
};

/// A finished report, in which each driver that died is avoided, so that the others still serve.
/// It takes at most three deadlines. If no probe could start, the report is not `started`, and its
/// one warning says why.
Report probe(const ProbeRequest& request);

}  // namespace anyfire::loader
