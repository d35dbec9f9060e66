// Memory managers that users write, as a set of callbacks.
#pragma once

#include <af/memory.h>

#include <atomic>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "runtime/device.hpp"

namespace anyfire::runtime {

enum class MemoryKind { device, pinned };

/// Any of them may be null, except that a manager needs `alloc` and `unlock` to be installed.
struct ManagerCallbacks {
    af_memory_manager_initialize_fn initialize = nullptr;
    af_memory_manager_shutdown_fn shutdown = nullptr;
    af_memory_manager_add_memory_management_fn add_memory_management = nullptr;
    af_memory_manager_remove_memory_management_fn remove_memory_management = nullptr;
    af_memory_manager_alloc_fn alloc = nullptr;
    af_memory_manager_unlock_fn unlock = nullptr;
    af_memory_manager_allocated_fn allocated = nullptr;
    af_memory_manager_user_lock_fn user_lock = nullptr;
    af_memory_manager_user_unlock_fn user_unlock = nullptr;
    af_memory_manager_is_user_locked_fn is_user_locked = nullptr;
    af_memory_manager_signal_memory_cleanup_fn signal_memory_cleanup = nullptr;
    af_memory_manager_get_memory_pressure_fn get_memory_pressure = nullptr;
    af_memory_manager_jit_tree_exceeds_memory_pressure_fn jit_tree_exceeds_memory_pressure =
        nullptr;
    af_memory_manager_print_info_fn print_info = nullptr;
};

class MemoryManager {
  public:
    af_memory_manager handle = nullptr;
    ManagerCallbacks callbacks;
    std::atomic<void*> payload = nullptr;
    std::atomic<float> pressureThreshold = 1;

    /// Calls a callback, if it is set and the manager is installed. Fails if the callback does.
    template <class Callback, class... Arguments>
    void call(const char* name, Callback callback, Arguments... arguments) const {
        if (callback != nullptr && isInstalled_) {
            requireSuccess(name, callback(handle, arguments...));
        }
    }

    void* allocate(size_t bytes, size_t elementSize, bool forUser) const;

    /// Memory straight from the active device, for the manager to hand out.
    void* nativeAllocate(size_t bytes);
    void nativeFree(void* memory);

    /// The device that a callback is to work on.
    int activeDeviceIndex() const;

    /// Each buffer is counted, so that a manager which shuts down cannot free memory under it.
    void bufferMade() { ++buffers_; }
    void bufferReleased();

  private:
    friend void installManager(MemoryKind, const std::shared_ptr<MemoryManager>&);
    friend void uninstall(MemoryManager&);

    struct Native {
        Device* device = nullptr;
        MemoryKind kind = MemoryKind::device;
    };

    static void requireSuccess(const char* name, af_err result);

    std::atomic<bool> isInstalled_ = false;
    std::atomic<int> deviceShuttingDown_ = -1;
    std::atomic<int64_t> buffers_ = 0;
    MemoryKind kind_ = MemoryKind::device;
    int deviceCount_ = 0;

    std::mutex mutex_;
    std::unordered_map<void*, Native> natives_;
    std::vector<void*> freedEarly_;
};

/// For all devices of the active backend; null goes back to the built-in manager.
void installManager(MemoryKind kind, const std::shared_ptr<MemoryManager>& manager);
/// Shuts it down wherever it is installed.
void uninstall(MemoryManager& manager);

/// Null unless a user's is installed.
std::shared_ptr<MemoryManager> managerOf(af_backend backend, MemoryKind kind = MemoryKind::device);
/// Null for a pool.
MemoryManager* managerBehind(Allocator& allocator);

/// Where the device's next buffer comes from.
Allocator& allocatorOf(Device& device);

/// Straight from the plugin. Pinned memory is plain host memory where the plugin has none.
void* allocateNative(Device& device, MemoryKind kind, size_t bytes);
void freeNative(Device& device, MemoryKind kind, void* memory) noexcept;

}  // namespace anyfire::runtime
