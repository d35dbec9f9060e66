#pragma once

#include <anyfire/status_data.hpp>
#include <optional>
#include <string>

#include "system/elf.hpp"

namespace anyfire::loader {

/// Why a library's file is of no use, for an `elf` that is not sound.
Finding explainUnsoundFile(const std::string& path, const system::ElfFile& elf);

/// A blocker if code cannot be mapped from the file's mount.
std::optional<Finding> checkMount(const std::string& path);

/// A blocker if someone whom this process has no reason to trust could replace the file.
std::optional<Finding> checkTrust(const std::string& path);

}  // namespace anyfire::loader
