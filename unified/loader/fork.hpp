// A GPU driver does not survive fork: CUDA fails with a bare code, and OpenCL waits for ever on
// threads that the child does not have.
#pragma once

#include <anyfire/plugin.h>

#include <anyfire/status_data.hpp>
#include <string>

namespace anyfire::loader {

Finding explainFork(const std::string& backend);

/// Makes each call through the table fail with the cause, and each release do nothing.
void refuseAfterFork(afp_plugin& table);

}  // namespace anyfire::loader
