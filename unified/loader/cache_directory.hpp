#pragma once

#include <anyfire/status_data.hpp>
#include <optional>
#include <string>

namespace anyfire::loader {

/// Where plugins keep compiled kernels; empty for nowhere. The text lasts until the process ends.
const char* kernelCacheDirectory();

/// AF_JIT_KERNEL_CACHE_DIRECTORY wins, unless `overrideVariable` is set.
void setKernelCacheDirectory(const std::string& path, bool overrideVariable);

/// A warning if kernels cannot be kept there.
std::optional<Finding> checkKernelCacheDirectory();

}  // namespace anyfire::loader
