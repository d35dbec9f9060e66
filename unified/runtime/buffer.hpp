#pragma once

#include <atomic>
#include <memory>

#include "runtime/device.hpp"

namespace anyfire::runtime {

/// Device memory that goes back to its owner when the last array lets go of it.
class Buffer {
  public:
    Buffer(Device& device, size_t bytes, size_t elementSize = 1);
    /// Adopts memory that was allocated elsewhere.
    Buffer(Device& device, const Allocation& allocation);
    /// Memory that goes back to an owner of its own.
    Buffer(Device& device, Allocator& owner, const Allocation& allocation)
        : device_(device), owner_(owner), allocation_(allocation) {}
    ~Buffer();
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;

    Device& device() const { return device_; }
    Allocator& owner() const { return owner_; }
    afp_memory memory() const { return allocation_.memory; }
    size_t bytes() const { return allocation_.bytes; }
    bool isForeign() const { return allocation_.isForeign; }

    /// While the user has the pointer the contents can change unseen, so nothing reads it lazily.
    bool isExposed() const { return exposed_.load(std::memory_order_relaxed); }
    void setExposed(bool exposed) { exposed_ = exposed; }

    /// Locked memory outlives its arrays.
    bool isLocked() const { return locked_; }
    void setLocked(bool locked) { locked_ = locked; }

  private:
    Device& device_;
    Allocator& owner_;
    Allocation allocation_;
    std::atomic<bool> exposed_ = false;
    std::atomic<bool> locked_ = false;
};

using BufferPtr = std::shared_ptr<Buffer>;

}  // namespace anyfire::runtime
