// Why a shared library, a plugin or any other, does not load. None of its code is run.
#pragma once

#include <anyfire/status_data.hpp>
#include <string>

namespace anyfire::loader {

/// In this process, the libraries that are already loaded win over those on the search path.
enum class Host { ThisProcess, NewProcess };

Status explainLibrary(const std::string& name, Host host);

}  // namespace anyfire::loader
