// What the launches on one device share.
#pragma once

#include "gpu/kernel_cache.hpp"

namespace anyfire::gpu {

class Context {
  public:
    explicit Context(Device& device) : device_(device), kernels_(device) {}

    Device& device() const { return device_; }
    KernelCache& kernels() { return kernels_; }

    /// `arrivalCounters` words, which every launch finds zero and leaves zero.
    afp_memory counters();

  private:
    Device& device_;
    KernelCache kernels_;
    std::once_flag countersMade_;
    afp_memory counters_ = nullptr;
};

/// Memory from the front's pool, for the launches that are queued while it lasts.
class Scratch {
  public:
    /// Holds nothing if `bytes` is 0.
    Scratch(Device& device, size_t bytes);
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    afp_memory memory() const { return memory_; }

  private:
    Device& device_;
    afp_memory memory_ = nullptr;
};

inline Argument memoryArgument(afp_memory memory) { return {memory, nullptr, 0}; }

/// Refers to `value`, which must last until the launch.
template <class Plain>
Argument valueArgument(const Plain& value) {
    return {nullptr, &value, sizeof value};
}

/// For a kernel that begins with AWAIT_PREVIOUS(). Refuses more groups than a launch can have.
Grid lineOfGroups(const Traits& traits, int64_t groups, int groupSize);

}  // namespace anyfire::gpu
