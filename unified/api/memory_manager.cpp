#include "runtime/memory_manager.hpp"

#include "api/handles.hpp"
#include "api/registry.hpp"
#include "runtime/selection.hpp"

using namespace anyfire;
using namespace anyfire::api;
using runtime::MemoryKind;
using runtime::MemoryManager;

namespace {

using Managers = Registry<MemoryManager>;

std::shared_ptr<MemoryManager> find(af_memory_manager manager) {
    return Managers::find(manager, "manager");
}

}  // namespace

af_err af_create_memory_manager(af_memory_manager* out) {
    return guard(__func__, [&] {
        requireNotNull("out", out);
        const auto manager = std::make_shared<MemoryManager>();
        *out = manager->handle = Managers::add(manager);
    });
}

af_err af_release_memory_manager(af_memory_manager manager) {
    return guard(__func__, [&] {
        if (manager != nullptr) {
            runtime::uninstall(*find(manager));
            Managers::remove(manager, "manager");
        }
    });
}

af_err af_set_memory_manager(af_memory_manager manager) {
    return guard(__func__, [&] { runtime::installManager(MemoryKind::device, find(manager)); });
}

af_err af_unset_memory_manager() {
    return guard(__func__, [&] { runtime::installManager(MemoryKind::device, nullptr); });
}

af_err af_set_memory_manager_pinned(af_memory_manager manager) {
    return guard(__func__, [&] { runtime::installManager(MemoryKind::pinned, find(manager)); });
}

af_err af_unset_memory_manager_pinned() {
    return guard(__func__, [&] { runtime::installManager(MemoryKind::pinned, nullptr); });
}

af_err af_memory_manager_set_payload(af_memory_manager manager, void* payload) {
    return guard(__func__, [&] { find(manager)->payload = payload; });
}

af_err af_memory_manager_get_payload(af_memory_manager manager, void** payload) {
    return guard(__func__, [&] { giveValue(payload, "payload", find(manager)->payload.load()); });
}

af_err af_memory_manager_native_alloc(af_memory_manager manager, void** ptr, size_t bytes) {
    return guard(__func__, [&] {
        requireNotNull("ptr", ptr);
        *ptr = find(manager)->nativeAllocate(bytes);
    });
}

af_err af_memory_manager_native_free(af_memory_manager manager, void* ptr) {
    return guard(__func__, [&] {
        const std::shared_ptr<MemoryManager> owner = find(manager);
        if (ptr != nullptr) {
            owner->nativeFree(ptr);
        }
    });
}

af_err af_memory_manager_get_active_device_id(af_memory_manager manager, int* device) {
    return guard(__func__,
                 [&] { giveValue(device, "device", find(manager)->activeDeviceIndex()); });
}

af_err af_memory_manager_get_max_memory_size(af_memory_manager manager, size_t* bytes, int device) {
    return guard(__func__, [&] {
        find(manager);
        giveValue(bytes, "bytes", runtime::deviceAt(device).memoryBytes());
    });
}

af_err af_memory_manager_set_memory_pressure_threshold(af_memory_manager manager, float value) {
    return guard(__func__, [&] { find(manager)->pressureThreshold = value; });
}

af_err af_memory_manager_get_memory_pressure_threshold(af_memory_manager manager, float* value) {
    return guard(__func__,
                 [&] { giveValue(value, "value", find(manager)->pressureThreshold.load()); });
}

#define CALLBACK_SETTER(name)                                                    \
    af_err af_memory_manager_set_##name##_fn(af_memory_manager manager,          \
                                             af_memory_manager_##name##_fn fn) { \
        return guard(__func__, [&] { find(manager)->callbacks.name = fn; });     \
    }

CALLBACK_SETTER(initialize)
CALLBACK_SETTER(shutdown)
CALLBACK_SETTER(add_memory_management)
CALLBACK_SETTER(remove_memory_management)
CALLBACK_SETTER(alloc)
CALLBACK_SETTER(unlock)
CALLBACK_SETTER(allocated)
CALLBACK_SETTER(user_lock)
CALLBACK_SETTER(user_unlock)
CALLBACK_SETTER(is_user_locked)
CALLBACK_SETTER(signal_memory_cleanup)
CALLBACK_SETTER(get_memory_pressure)
CALLBACK_SETTER(jit_tree_exceeds_memory_pressure)
CALLBACK_SETTER(print_info)
