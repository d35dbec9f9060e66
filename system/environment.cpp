#include "system/environment.hpp"

#include <cstdlib>

#include "system/files.hpp"

namespace anyfire::system {
namespace {

std::optional<std::string> absolutePathVariable(const char* name) {
    std::optional<std::string> path = pathVariable(name);
    return path && path->starts_with('/') ? path : std::nullopt;
}

}  // namespace

std::string cleanPath(std::string path) {
    if (path == "~" || path.starts_with("~/")) {
        path = rawVariable("HOME").value_or("~") + path.substr(1);
    }
    while (path.size() > 1 && path.back() == '/') {
        path.pop_back();
    }
    return path;
}

std::optional<std::string> rawVariable(const char* name) {
    const char* value = secure_getenv(name);
    return value ? std::optional<std::string>(value) : std::nullopt;
}

std::optional<std::string> variable(const char* name) {
    const std::string value(unquote(rawVariable(name).value_or("")));
    return value.empty() ? std::nullopt : std::optional(value);
}

bool isSwitchedOn(const char* name) {
    const std::string value = lowercase(variable(name).value_or("0"));
    return value == "true" || value == "yes" || value == "on" ||
           parseInteger(value).value_or(0) != 0;
}

std::optional<std::string> pathVariable(const char* name) {
    const std::optional<std::string> value = variable(name);
    return value ? std::optional(cleanPath(*value)) : std::nullopt;
}

Strings pathListVariable(const char* name) {
    Strings paths = splitList(variable(name).value_or(""), ":");
    for (std::string& path : paths) {
        path = cleanPath(path);
    }
    return paths;
}

CacheDirectory cacheDirectory() {
    if (const auto base = absolutePathVariable("XDG_CACHE_HOME")) {
        return {joinPath(*base, "anyfire"), "XDG_CACHE_HOME"};
    }
    if (const auto home = absolutePathVariable("HOME")) {
        return {joinPath(*home, ".cache/anyfire"), "HOME"};
    }
    return {"", "HOME"};
}

CacheDirectory kernelCacheDirectory() {
    constexpr const char* name = "AF_JIT_KERNEL_CACHE_DIRECTORY";
    if (const auto chosen = pathVariable(name)) {
        return {absolutePath(*chosen), name};
    }
    CacheDirectory directory = cacheDirectory();
    if (!directory.path.empty()) {
        directory.path = joinPath(directory.path, "kernels");
    }
    return directory;
}

}  // namespace anyfire::system
