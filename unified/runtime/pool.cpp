#include "runtime/pool.hpp"

#include <algorithm>
#include <bit>

#include "common/error.hpp"
#include "runtime/device.hpp"
#include "system/environment.hpp"
#include "system/trace.hpp"

namespace anyfire::runtime {
namespace {

constexpr size_t mebibyte = size_t{1} << 20;

// Idle memory may reach this, or twice the most that was ever in use, before it goes back.
constexpr size_t idleAllowance = 64 * mebibyte;

size_t roundUp(size_t value, size_t step) { return (value + step - 1) / step * step; }

/// For counters that only change under a lock, which need no atomic read-modify-write.
void adjust(std::atomic<size_t>& counter, size_t change) {
    counter.store(counter.load(std::memory_order_relaxed) + change, std::memory_order_relaxed);
}

size_t idleBufferLimit() {
    constexpr int64_t byDefault = 16384;
    const auto limit = system::parseInteger(system::variable("AF_MAX_BUFFERS").value_or(""));
    return static_cast<size_t>(std::max<int64_t>(limit.value_or(byDefault), 1));
}

}  // namespace

Pool::Pool(Device& device)
    : device_(device),
      keepsIdle_(!system::isSwitchedOn("AF_MEM_DEBUG")),
      maxIdleBuffers_(idleBufferLimit()) {}

size_t Pool::sizeClass(size_t bytes) const {
    if (!keepsIdle_) {
        // Exact sizes let memory checkers see an overrun.
        return bytes;
    }
    if (bytes > mebibyte) {
        // Eight classes to each doubling waste at most an eighth.
        bytes = roundUp(bytes, std::bit_floor(bytes) / 8);
    }
    return roundUp(bytes, std::max<size_t>(stepSize_.load(std::memory_order_relaxed), 1));
}

Pool::Shard& Pool::shardOf(size_t bytes) {
    constexpr size_t oddPrime = 251;
    return shards_[bytes % oddPrime % shards_.size()];
}

Allocation Pool::acquire(size_t bytes) {
    constexpr size_t beyondAnyDevice = size_t{1} << 62;
    bytes = std::clamp<size_t>(bytes, 1, beyondAnyDevice);
    const size_t rounded = sizeClass(bytes);
    if (afp_memory memory = takeIdle(rounded)) {
        return {memory, rounded};
    }
    try {
        return {allocateFresh(rounded), rounded};
    } catch (const Error& error) {
        if (error.code() != AF_ERR_NO_MEM || rounded == bytes) {
            throw;
        }
    }
    // Rounding up must not be what leaves no room.
    return {allocateFresh(bytes), bytes};
}

afp_memory Pool::takeIdle(size_t bytes) {
    Shard& shard = shardOf(bytes);
    const std::lock_guard lock(shard.mutex);
    const auto found = shard.idle.find(bytes);
    if (found == shard.idle.end() || found->second.empty()) {
        return nullptr;
    }
    afp_memory memory = found->second.back();
    found->second.pop_back();
    adjust(shard.idleBytes, -bytes);
    adjust(shard.idleBuffers, -size_t{1});
    return memory;
}

afp_memory Pool::allocateFresh(size_t bytes) {
    const PoolUsage before = usage();
    const size_t peak = std::max(peakUsedBytes_.load(), before.usedBytes);
    peakUsedBytes_ = peak;
    const bool hoarding = before.heldBytes - before.usedBytes > std::max(idleAllowance, 2 * peak);
    const bool nearlyFull = before.heldBytes + bytes > device_.memoryBytes() / 4 * 3;
    if (hoarding || nearlyFull || before.heldBuffers - before.usedBuffers >= maxIdleBuffers_) {
        trim();
    }

    afp_memory memory = nullptr;
    afp_result result = device_.plugin().allocate(device_.handle(), bytes, &memory);
    if (result == AFP_OUT_OF_MEMORY) {
        trim();
        result = device_.plugin().allocate(device_.handle(), bytes, &memory);
    }
    if (result == AFP_OUT_OF_MEMORY) {
        const PoolUsage now = usage();
        fail(AF_ERR_NO_MEM,
             text("out of memory on {}: asked for {} bytes while {} arrays hold {} of its {}",
                  device_.name(), bytes, now.usedBuffers, now.usedBytes, device_.memoryBytes()));
    }
    device_.check(result);
    trace(Topic::Memory, "allocated {} bytes at {} on {}", bytes, memory, device_.name());
    heldBytes_ += bytes;
    ++heldBuffers_;
    return memory;
}

void Pool::release(const Allocation& allocation) noexcept {
    if (allocation.isForeign || !keepsIdle_) {
        free(allocation);
        return;
    }
    Shard& shard = shardOf(allocation.bytes);
    try {
        const std::lock_guard lock(shard.mutex);
        shard.idle[allocation.bytes].push_back(allocation.memory);
        adjust(shard.idleBytes, allocation.bytes);
        adjust(shard.idleBuffers, 1);
    } catch (const std::bad_alloc&) {
        free(allocation);
    }
}

void Pool::free(const Allocation& allocation) noexcept {
    // This fails only on a lost device, whose memory is gone anyway.
    device_.plugin().release(device_.handle(), allocation.memory);
    if (!allocation.isForeign) {
        heldBytes_ -= allocation.bytes;
        --heldBuffers_;
    }
}

void Pool::trim() noexcept {
    for (Shard& shard : shards_) {
        decltype(shard.idle) idle;
        {
            const std::lock_guard lock(shard.mutex);
            idle.swap(shard.idle);
            shard.idleBytes = 0;
            shard.idleBuffers = 0;
        }
        for (const auto& [bytes, list] : idle) {
            for (afp_memory memory : list) {
                free({memory, bytes});
            }
        }
    }
}

PoolUsage Pool::usage() const {
    PoolUsage usage{heldBytes_, heldBuffers_};
    usage.usedBytes = usage.heldBytes;
    usage.usedBuffers = usage.heldBuffers;
    for (const Shard& shard : shards_) {
        // Another thread may be between its two updates.
        usage.usedBytes -= std::min(usage.usedBytes, shard.idleBytes.load());
        usage.usedBuffers -= std::min(usage.usedBuffers, shard.idleBuffers.load());
    }
    return usage;
}

}  // namespace anyfire::runtime
