#pragma once

#include <array>
#include <atomic>
#include <unordered_map>
#include <vector>

#include "common/fork_safe_mutex.hpp"
#include "runtime/allocator.hpp"

namespace anyfire::runtime {

class Device;

struct PoolUsage {
    size_t heldBytes = 0;  // in use or idle
    size_t heldBuffers = 0;
    size_t usedBytes = 0;
    size_t usedBuffers = 0;
};

/// Keeps released device memory, by size class, for the next request of that class.
class Pool final : public Allocator {
  public:
    explicit Pool(Device& device);

    Allocation acquire(size_t bytes);
    Allocation acquire(size_t bytes, size_t) override { return acquire(bytes); }
    void release(const Allocation& allocation) noexcept override;

    /// Returns all idle memory to the device.
    void trim() noexcept;
    /// Takes no lock and never waits for the device.
    PoolUsage usage() const;

    size_t stepSize() const { return stepSize_; }
    void setStepSize(size_t bytes) { stepSize_ = bytes; }

  private:
    /// Size classes are spread over shards, so that threads rarely meet on a lock.
    struct alignas(64) Shard {
        ForkSafeMutex mutex;
        std::unordered_map<size_t, std::vector<afp_memory>> idle;
        // Written under the mutex, read without it.
        std::atomic<size_t> idleBytes = 0;
        std::atomic<size_t> idleBuffers = 0;
    };

    size_t sizeClass(size_t bytes) const;
    Shard& shardOf(size_t bytes);
    afp_memory takeIdle(size_t bytes);
    afp_memory allocateFresh(size_t bytes);
    void free(const Allocation& allocation) noexcept;

    Device& device_;
    const bool keepsIdle_;
    const size_t maxIdleBuffers_;
    std::array<Shard, 16> shards_;
    std::atomic<size_t> heldBytes_ = 0;
    std::atomic<size_t> heldBuffers_ = 0;
    std::atomic<size_t> peakUsedBytes_ = 0;
    std::atomic<size_t> stepSize_ = 1024;
};

}  // namespace anyfire::runtime
