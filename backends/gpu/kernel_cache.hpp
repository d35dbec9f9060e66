// The kernels that are loaded on one device.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "gpu/device.hpp"
#include "gpu/digest.hpp"

namespace anyfire::gpu {

class KernelCache {
  public:
    /// Beyond this many, the kernel that was asked for longest ago is let go.
    static constexpr size_t capacity = 2048;

    explicit KernelCache(Device& device) : device_(device) {}

    /// `key` stands for the entry point and for the source, which is written only if it is needed.
    std::shared_ptr<Kernel> get(const Digest& key, const char* entry,
                                const std::function<std::string()>& writeSource);

  private:
    struct Slot {
        std::mutex building;
        std::shared_ptr<Kernel> kernel;
        uint64_t lastUse = 0;
    };

    std::shared_ptr<Slot> slotFor(const Digest& key);
    std::unique_ptr<Kernel> build(const std::string& source, const char* entry);

    Device& device_;
    std::mutex mutex_;
    std::map<Digest, std::shared_ptr<Slot>> slots_;
    uint64_t uses_ = 0;
};

}  // namespace anyfire::gpu
