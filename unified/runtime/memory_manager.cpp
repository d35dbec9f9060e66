#include "runtime/memory_manager.hpp"

#include <algorithm>
#include <cstdlib>
#include <list>
#include <map>
#include <new>

#include "common/error.hpp"
#include "runtime/decision.hpp"
#include "runtime/selection.hpp"

namespace anyfire::runtime {
namespace {

/// One device's share of a manager.
class ManagedMemory final : public Allocator {
  public:
    ManagedMemory(std::shared_ptr<MemoryManager> manager, Device& device)
        : manager_(std::move(manager)), device_(device) {}

    MemoryManager& manager() const { return *manager_; }
    Device& device() const { return device_; }

    Allocation acquire(size_t bytes, size_t elementSize) override {
        const DeviceScope scope(device_);
        void* memory = manager_->allocate(bytes, elementSize, false);
        manager_->bufferMade();
        return {memory, bytes};
    }

    void release(const Allocation& allocation) noexcept override {
        try {
            const DeviceScope scope(device_);
            manager_->call("unlock", manager_->callbacks.unlock, allocation.memory, 0);
        } catch (const std::exception&) {
            // The array is gone either way, and its memory stays with the manager.
        }
        if (!allocation.isForeign) {
            manager_->bufferReleased();
        }
    }

  private:
    std::shared_ptr<MemoryManager> manager_;
    Device& device_;
};

struct Installations {
    ForkSafeMutex mutex;
    std::map<std::pair<af_backend, MemoryKind>, std::shared_ptr<MemoryManager>> managers;
    std::list<ManagedMemory> shares;  // never removed, since buffers may outlive their manager
};

Installations& installations() {
    static auto* const all = new Installations;
    return *all;
}

std::atomic<bool> anyInstalled = false;

}  // namespace

void MemoryManager::requireSuccess(const char* name, af_err result) {
    if (result != AF_SUCCESS) {
        fail(result, text("the memory manager's {} callback returned error {}", name,
                          static_cast<int>(result)));
    }
}

void* MemoryManager::allocate(size_t bytes, size_t elementSize, bool forUser) const {
    auto elements = static_cast<dim_t>(bytes / elementSize);
    void* memory = nullptr;
    call("alloc", callbacks.alloc, &memory, forUser ? 1 : 0, 1U, &elements,
         static_cast<unsigned>(elementSize));
    if (memory == nullptr) {
        fail(AF_ERR_NO_MEM, text("the memory manager gave no memory for {} bytes", bytes));
    }
    return memory;
}

void* MemoryManager::nativeAllocate(size_t bytes) {
    Device& device = activeDevice();
    void* memory = allocateNative(device, kind_, bytes);
    const std::lock_guard lock(mutex_);
    natives_[memory] = {&device, kind_};
    return memory;
}

void MemoryManager::nativeFree(void* memory) {
    std::unique_lock lock(mutex_);
    const bool isRetired = !isInstalled_ || deviceShuttingDown_ >= 0;
    if (isRetired && buffers_ > 0) {
        freedEarly_.push_back(memory);
        return;
    }
    const auto entry = natives_.extract(memory);
    lock.unlock();
    // Memory that a user gave to an array reaches the manager unannounced.
    const Native native = entry ? entry.mapped() : Native{&activeDevice(), kind_};
    freeNative(*native.device, native.kind, memory);
}

int MemoryManager::activeDeviceIndex() const {
    const int shuttingDown = deviceShuttingDown_;
    return shuttingDown >= 0 ? shuttingDown : activeDevice().index();
}

void MemoryManager::bufferReleased() {
    if (--buffers_ > 0) {
        return;
    }
    const std::lock_guard lock(mutex_);
    for (void* memory : freedEarly_) {
        if (const auto entry = natives_.extract(memory)) {
            freeNative(*entry.mapped().device, entry.mapped().kind, memory);
        }
    }
    freedEarly_.clear();
}

void installManager(MemoryKind kind, const std::shared_ptr<MemoryManager>& manager) {
    if (manager && (manager->callbacks.alloc == nullptr || manager->callbacks.unlock == nullptr)) {
        badArgument(AF_ERR_ARG, "manager", "one with a callback missing", "alloc and unlock set");
    }
    const af_backend backend = activeDevice().backend();
    const std::shared_ptr<MemoryManager> previous = managerOf(backend, kind);
    if (manager && manager != previous && manager->isInstalled_) {
        badArgument(AF_ERR_ARG, "manager", "one that is installed elsewhere", "an unused one");
    }
    if (previous) {
        uninstall(*previous);
    }
    if (!manager) {
        return;
    }

    manager->kind_ = kind;
    manager->deviceCount_ = deviceCount();
    manager->isInstalled_ = true;
    try {
        manager->call("initialize", manager->callbacks.initialize);
    } catch (...) {
        manager->isInstalled_ = false;
        throw;
    }
    {
        const std::lock_guard lock(installations().mutex);
        installations().managers[{backend, kind}] = manager;
        anyInstalled = true;
    }
    for (Device* device : openDevices()) {
        if (&allocatorOf(*device) != &device->pool()) {
            device->pool().trim();
        }
    }
}

void uninstall(MemoryManager& manager) {
    Installations& all = installations();
    {
        const std::lock_guard lock(all.mutex);
        const auto isThis = [&](const auto& entry) { return entry.second.get() == &manager; };
        if (std::erase_if(all.managers, isThis) == 0) {
            return;
        }
        anyInstalled = !all.managers.empty();
        for (const ManagedMemory& share : all.shares) {
            if (&share.device().allocator() == &share && &share.manager() == &manager) {
                share.device().setAllocator(nullptr);
            }
        }
    }
    af_err result = AF_SUCCESS;
    for (int index = 0; index < manager.deviceCount_ && manager.callbacks.shutdown; ++index) {
        manager.deviceShuttingDown_ = index;
        result = std::max(result, manager.callbacks.shutdown(manager.handle));
    }
    manager.isInstalled_ = false;
    manager.deviceShuttingDown_ = -1;
    MemoryManager::requireSuccess("shutdown", result);
}

std::shared_ptr<MemoryManager> managerOf(af_backend backend, MemoryKind kind) {
    if (!anyInstalled) {
        return nullptr;
    }
    Installations& all = installations();
    const std::lock_guard lock(all.mutex);
    const auto found = all.managers.find({backend, kind});
    return found != all.managers.end() ? found->second : nullptr;
}

MemoryManager* managerBehind(Allocator& allocator) {
    const auto* managed = dynamic_cast<ManagedMemory*>(&allocator);
    return managed != nullptr ? &managed->manager() : nullptr;
}

Allocator& allocatorOf(Device& device) {
    // A device joins its backend's manager on first use, so installing one opens no device.
    if (anyInstalled.load(std::memory_order_relaxed) && device.usesPool()) [[unlikely]] {
        Installations& all = installations();
        const std::lock_guard lock(all.mutex);
        const auto found = all.managers.find({device.backend(), MemoryKind::device});
        if (found != all.managers.end() && device.usesPool()) {
            device.setAllocator(&all.shares.emplace_back(found->second, device));
        }
    }
    return device.allocator();
}

void* allocateNative(Device& device, MemoryKind kind, size_t bytes) {
    const afp_plugin& plugin = device.plugin();
    bytes = std::max<size_t>(bytes, 1);
    void* memory = nullptr;
    if (kind == MemoryKind::device) {
        device.check(plugin.allocate(device.handle(), bytes, &memory));
    } else if (plugin.allocate_pinned != nullptr) {
        device.check(plugin.allocate_pinned(device.handle(), bytes, &memory));
    } else if ((memory = std::malloc(bytes)) == nullptr) {
        throw std::bad_alloc();
    }
    return memory;
}

void freeNative(Device& device, MemoryKind kind, void* memory) noexcept {
    const afp_plugin& plugin = device.plugin();
    // These fail only on a lost device, whose memory is gone anyway.
    if (kind == MemoryKind::device) {
        plugin.release(device.handle(), memory);
    } else if (plugin.allocate_pinned != nullptr) {
        plugin.release_pinned(device.handle(), memory);
    } else {
        std::free(memory);
    }
}

}  // namespace anyfire::runtime
