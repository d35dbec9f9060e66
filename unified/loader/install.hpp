// Where this copy of AnyFire keeps its parts.
#pragma once

#include <string>

namespace anyfire::loader {

/// "AnyFire 1.2.3".
const char* release();

/// libaf's own file.
const std::string& frontLibraryPath();

/// lib/anyfire, which holds the plugins and the probe.
std::string privateFolder();

std::string probePath();

/// The command-line tool, quoted for a shell.
std::string toolCommand();

}  // namespace anyfire::loader
