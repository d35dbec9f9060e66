// Why a shared library, a plugin or any other, does not load. None of its code is run.
#pragma once

#include <anyfire/status_data.hpp>
#include <optional>
#include <string>

namespace anyfire::loader {

/// In this process, the libraries that are already loaded win over those on the search path.
enum class Host { ThisProcess, NewProcess };

Status explainLibrary(const std::string& path, Host host);

/// A quick look, before dlopen, for a dependency that is cut short, which would be a SIGBUS.
std::optional<Finding> checkDependencyFiles(const std::string& path);

}  // namespace anyfire::loader
