// Code that any user of this machine could replace is not loaded.
#pragma once

#include <optional>

#include "system/strings.hpp"

namespace anyfire::system {

struct Exposure {
    std::string words;  ///< "any user can write to /opt/cuda (root:root, mode 0777)"
    std::string fix;
};

/// How any user could replace one of these files, if they could.
std::optional<Exposure> exposureOf(const Strings& files);

/// The same, but nothing if they could as well replace the library that asks, as on WSL's Windows
/// drives or in an image that was opened to all. Refusing would then protect nobody.
std::optional<Exposure> addedExposureOf(const Strings& files);

}  // namespace anyfire::system
