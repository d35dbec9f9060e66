#pragma once

#include <anyfire/plugin/base.h>

#include <cstddef>

namespace anyfire::runtime {

struct Allocation {
    afp_memory memory = nullptr;
    size_t bytes = 0;        // at least what was asked for
    bool isForeign = false;  // the user allocated it, and then handed it over
};

/// Where a device's buffers come from: its pool, or a user's memory manager. One must outlive its
/// allocations.
class Allocator {
  public:
    virtual ~Allocator() = default;

    /// Fails with AF_ERR_NO_MEM. `bytes` is a multiple of `elementSize`.
    virtual Allocation acquire(size_t bytes, size_t elementSize) = 0;
    virtual void release(const Allocation& allocation) noexcept = 0;
};

}  // namespace anyfire::runtime
