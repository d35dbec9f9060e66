#include "loader/cache_directory.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "loader/interned.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/ownership.hpp"
#include "system/text.hpp"

namespace anyfire::loader {
namespace {

// Each folder that was ever named stays, because a plugin on another thread may be reading it.
Interned<system::CacheDirectory> named;
std::atomic<const system::CacheDirectory*> chosen{nullptr};

const system::CacheDirectory& current() {
    const system::CacheDirectory* directory = chosen;
    return directory ? *directory : named.keep(system::kernelCacheDirectory());
}

}  // namespace

const char* kernelCacheDirectory() { return current().path.c_str(); }

void setKernelCacheDirectory(const std::string& path, bool overrideVariable) {
    if (overrideVariable || !system::variable("AF_JIT_KERNEL_CACHE_DIRECTORY")) {
        chosen = &named.keep({system::absolutePath(path), "af_set_kernel_cache_directory"});
    }
}

std::optional<Finding> checkKernelCacheDirectory() {
    const system::CacheDirectory& directory = current();
    std::optional<std::string> problem = system::makePrivateDirectory(directory.path);
    if (!problem && access(directory.path.c_str(), W_OK | X_OK) != 0) {
        problem = system::errorText(errno);
    }
    if (!problem) {
        return std::nullopt;
    }
    return Finding{
        .cause = "cache-unwritable",
        .summary = "compiled kernels cannot be kept on disk, so each run compiles them again",
        .evidence = {directory.path.empty()
                         ? "neither HOME nor XDG_CACHE_HOME names a folder"
                         : text("{} (from {}): {}", directory.path, directory.origin, *problem)},
        .fixes = {text("export AF_JIT_KERNEL_CACHE_DIRECTORY=\"${{TMPDIR:-/tmp}}/anyfire-{}\"",
                       geteuid())}};
}

}  // namespace anyfire::loader
