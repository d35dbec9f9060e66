#pragma once

#include <anyfire/status_data.hpp>

namespace anyfire::loader {

/// What concerns no one backend: the system, other ArrayFire installs, and the tools that build
/// CUDA extensions.
Status inspectMachine();

}  // namespace anyfire::loader
