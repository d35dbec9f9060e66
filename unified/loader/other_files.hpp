// Files that people take for shared libraries: linker scripts, .icd files, archives and the like.
#pragma once

#include <anyfire/status_data.hpp>
#include <optional>
#include <string>

#include "system/elf.hpp"

namespace anyfire::loader {

/// What the file is, and what to ask about instead. Nothing if it looks like a damaged library.
std::optional<Finding> explainOtherFile(const std::string& path, const system::ElfFile& elf);

}  // namespace anyfire::loader
