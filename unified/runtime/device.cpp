#include "runtime/device.hpp"

#include <memory>

#include "common/error.hpp"
#include "loader/cache_directory.hpp"

namespace anyfire::runtime {
namespace {

af_err errorCodeOf(afp_result result) {
    switch (result) {
        case AFP_OUT_OF_MEMORY: return AF_ERR_NO_MEM;
        case AFP_UNSUPPORTED: return AF_ERR_NOT_SUPPORTED;
        case AFP_UNAVAILABLE: return AF_ERR_LOAD_LIB;
        case AFP_DEVICE_LOST: return AF_ERR_DRIVER;
        default: return AF_ERR_RUNTIME;
    }
}

}  // namespace

Device::Device(DeviceIdentity identity) : identity_(std::move(identity)) {
    host_.size = sizeof(host_);
    host_.context = this;
    host_.kernel_cache_directory = [](void*) { return loader::kernelCacheDirectory(); };
    host_.borrow = [](void* self, size_t bytes) { return static_cast<Device*>(self)->lend(bytes); };
    host_.give_back = [](void* self, afp_memory memory) {
        static_cast<Device*>(self)->takeBack(memory);
    };
}

Device* Device::open(DeviceIdentity identity, const afp_report& report) {
    std::unique_ptr<Device> device(new Device(std::move(identity)));
    const afp_result result =
        device->plugin().open_device(device->index(), &device->host_, &report, &device->handle_);
    return result == AFP_OK ? device.release() : nullptr;
}

void Device::failWith(afp_result result) const {
    fail(errorCodeOf(result), text("{}: {}", plugin().name, plugin().last_error()));
}

afp_memory Device::lend(size_t bytes) noexcept {
    Allocation allocation;
    try {
        allocation = pool_.acquire(bytes);
        const std::lock_guard lock(lentMutex_);
        lent_.emplace(allocation.memory, allocation.bytes);
        return allocation.memory;
    } catch (const std::exception&) {
        if (allocation.memory != nullptr) {
            pool_.release(allocation);
        }
        return nullptr;
    }
}

void Device::takeBack(afp_memory memory) noexcept {
    std::unique_lock lock(lentMutex_);
    const auto entry = lent_.extract(memory);
    lock.unlock();
    if (entry) {
        pool_.release({memory, entry.mapped()});
    }
}

}  // namespace anyfire::runtime
