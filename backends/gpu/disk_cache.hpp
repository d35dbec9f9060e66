// Compiled kernels, kept between runs. Whatever goes wrong here costs only time.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace anyfire::gpu {

class DiskCache {
  public:
    static constexpr uint64_t defaultCapacity = uint64_t{256} << 20;

    /// An empty `folder` keeps nothing.
    explicit DiskCache(std::string folder, uint64_t capacity = defaultCapacity)
        : folder_(std::move(folder)), capacity_(capacity) {}

    std::optional<std::string> find(std::string_view key) const;
    void store(std::string_view key, std::string_view binary) const;

    /// The names of the entries that fail their check. Reads them all.
    std::vector<std::string> damagedEntries() const;

  private:
    std::string folder_;
    uint64_t capacity_;
};

}  // namespace anyfire::gpu
