// A GPU driver does not survive fork(): in the child its threads are gone and its handles are dead.
#pragma once

#include <optional>

#include "support/report.hpp"

namespace anyfire::support {

/// Call before a driver is started. Any child forked from then on counts as forked.
void watchForFork();

bool hasForked();

/// Throws Failure(AFP_DEVICE_LOST) in such a child.
void refuseIfForked();

/// What to report in such a child.
Finding forkedFinding();

}  // namespace anyfire::support
