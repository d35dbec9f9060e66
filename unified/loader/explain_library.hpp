// Why a shared library, a plugin or any other, does not load. None of its code is run.
#pragma once

#include <anyfire/status_data.hpp>
#include <string>

namespace anyfire::loader {

/// In this process, the libraries that are already loaded win over those on the search path.
enum class Host { ThisProcess, NewProcess };

Status explainLibrary(const std::string& name, Host host);

/// A quick look, before dlopen, for a copy of any dependency that is cut short. If the dynamic
/// loader chose that copy, the process would die of SIGBUS.
bool hasDamagedDependency(const std::string& path);

}  // namespace anyfire::loader
