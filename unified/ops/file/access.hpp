// Opening a user's file. Whatever is wrong with it is an AF_ERR_ARG that names it.
#pragma once

#include <sys/stat.h>

#include <string>
#include <string_view>

#include "system/files.hpp"

namespace anyfire::ops::file {

using system::Descriptor;

inline constexpr mode_t anyoneTheUmaskAllows = 0666;

[[noreturn]] void refuse(const std::string& path, std::string_view why);

/// Refuses with errno's words unless the action succeeded.
void require(bool succeeded, const std::string& path, std::string_view action);

/// Opening does not wait, even if the path turns out to be a pipe.
Descriptor openFile(const std::string& path, int flags);

struct stat statusOfRegular(const Descriptor& file, const std::string& path);

}  // namespace anyfire::ops::file
