// Compiled kernels, kept between runs. Whatever goes wrong here costs only time.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace anyfire::gpu {

struct CacheWarning {
    const char* cause;  ///< "cache-unwritable" or "cache-corrupt"
    std::string summary;
    std::vector<std::string> evidence;
    std::vector<std::string> fixes;
};

class DiskCache {
  public:
    static constexpr uint64_t defaultCapacity = uint64_t{256} << 20;

    /// The folder that AF_JIT_KERNEL_CACHE_DIRECTORY, XDG_CACHE_HOME or HOME names.
    static DiskCache fromEnvironment();

    /// `origin` tells the user where the name of the folder came from.
    DiskCache(std::string folder, std::string origin, uint64_t capacity = defaultCapacity);

    std::optional<std::string> find(std::string_view key) const;
    void store(std::string_view key, std::string_view binary) const;

    /// What is wrong with the folder. With `readEntries`, also checks each entry's checksum.
    std::vector<CacheWarning> warnings(bool readEntries) const;

  private:
    std::string folder_;
    std::string origin_;
    uint64_t capacity_;
};

}  // namespace anyfire::gpu
