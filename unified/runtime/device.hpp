#pragma once

#include <af/defines.h>
#include <anyfire/plugin.h>

#include <atomic>
#include <string>
#include <unordered_map>

#include "common/fork_safe_mutex.hpp"
#include "runtime/pool.hpp"

namespace anyfire::runtime {

struct DeviceIdentity {
    const afp_plugin* plugin = nullptr;  // whole: slots that the plugin lacks are null
    af_backend backend = AF_BACKEND_DEFAULT;
    int index = 0;
    std::string name;
    uint64_t memoryBytes = 0;
    bool hasF64 = true;
};

/// An open device. It is never destroyed, so that arrays can be released at any point of an exit.
class Device {
  public:
    /// Null if the plugin refused; `report` then has the cause.
    static Device* open(DeviceIdentity identity, const afp_report& report);

    const afp_plugin& plugin() const { return *identity_.plugin; }
    afp_device* handle() const { return handle_; }
    af_backend backend() const { return identity_.backend; }
    int index() const { return identity_.index; }
    const std::string& name() const { return identity_.name; }
    uint64_t memoryBytes() const { return identity_.memoryBytes; }
    bool hasF64() const { return identity_.hasF64; }

    /// Turns a failed plugin call into an Error with the plugin's words.
    void check(afp_result result) const {
        if (result != AFP_OK) {
            failWith(result);
        }
    }

    void synchronize() const { check(plugin().synchronize(handle_)); }

    Pool& pool() { return pool_; }
    Allocator& allocator() const { return *allocator_.load(std::memory_order_acquire); }
    /// Null goes back to the pool. Existing buffers still return to where they came from.
    void setAllocator(Allocator* allocator) { allocator_ = allocator ? allocator : &pool_; }
    bool usesPool() const { return &allocator() == &pool_; }

  private:
    explicit Device(DeviceIdentity identity);

    [[noreturn]] void failWith(afp_result result) const;
    afp_memory lend(size_t bytes) noexcept;
    void takeBack(afp_memory memory) noexcept;

    DeviceIdentity identity_;
    afp_device* handle_ = nullptr;
    afp_host host_{};
    Pool pool_{*this};
    std::atomic<Allocator*> allocator_ = &pool_;
    ForkSafeMutex lentMutex_;
    std::unordered_map<afp_memory, size_t> lent_;
};

}  // namespace anyfire::runtime
