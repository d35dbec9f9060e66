#pragma once

#include <atomic>
#include <memory>

#include "runtime/device.hpp"

namespace anyfire::runtime {

/// Device memory that goes back to its owner when the last array lets go of it.
class Buffer {
  public:
    Buffer(Device& device, size_t bytes)
        : device_(device), owner_(device.allocator()), allocation_(owner_.acquire(bytes)) {}

    /// Adopts memory that was allocated elsewhere.
    Buffer(Device& device, Allocator& owner, const Allocation& allocation)
        : device_(device), owner_(owner), allocation_(allocation) {}

    ~Buffer() { owner_.release(allocation_); }
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;

    Device& device() const { return device_; }
    Allocator& owner() const { return owner_; }
    afp_memory memory() const { return allocation_.memory; }
    size_t bytes() const { return allocation_.bytes; }

    /// While the user has the pointer the contents can change unseen, so nothing reads it lazily.
    bool isExposed() const { return exposed_.load(std::memory_order_relaxed); }
    void setExposed(bool exposed) { exposed_ = exposed; }

  private:
    Device& device_;
    Allocator& owner_;
    Allocation allocation_;
    std::atomic<bool> exposed_ = false;
};

using BufferPtr = std::shared_ptr<Buffer>;

}  // namespace anyfire::runtime
