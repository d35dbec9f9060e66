// Environment variables. A set-id program sees none of them.
#pragma once

#include <optional>
#include <string>

#include "system/strings.hpp"

namespace anyfire::system {

/// Byte for byte, for a variable that a driver or the dynamic loader interprets.
std::optional<std::string> rawVariable(const char* name);

/// As it was meant: without surrounding space or quotes. An empty one counts as unset.
std::optional<std::string> variable(const char* name);

/// Set to true, yes or on, in any letter case, or to a number other than 0.
bool isSwitchedOn(const char* name);

/// With a leading ~ expanded, and no trailing slash.
std::string cleanPath(std::string path);

/// As variable(), through cleanPath(). It may be relative.
std::optional<std::string> pathVariable(const char* name);

/// A colon-separated list of such paths, without the empty ones.
Strings pathListVariable(const char* name);

struct CacheDirectory {
    std::string path;    ///< absolute; empty where the user has no home. It may not exist yet.
    std::string origin;  ///< the variable that it came from

    bool operator==(const CacheDirectory&) const = default;
};

/// $XDG_CACHE_HOME/anyfire, or else ~/.cache/anyfire.
CacheDirectory cacheDirectory();

/// $AF_JIT_KERNEL_CACHE_DIRECTORY, or else "kernels" in cacheDirectory().
CacheDirectory kernelCacheDirectory();

}  // namespace anyfire::system
