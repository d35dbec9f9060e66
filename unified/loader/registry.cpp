#include "loader/registry.hpp"

#include <pthread.h>

#include <array>
#include <memory>

#include "common/error.hpp"
#include "loader/findings.hpp"
#include "loader/plugin_search.hpp"

namespace anyfire::loader {
namespace {

using Slots = std::array<std::atomic<Backend*>, backendSlots>;

af_backend idOf(size_t slot) { return static_cast<af_backend>(1 << slot); }

Slots& slots();

void noteForkEverywhere() {
    for (Backend* backend : slots()) {
        if (backend) {
            backend->noteFork();
        }
    }
}

Slots& slots() {
    static Slots& all = *[] {
        auto* made = new Slots();
        size_t slot = 0;
        for (const char* name : {"cpu", "cuda", "opencl", "oneapi"}) {
            (*made)[slot] = new Backend(idOf(slot), name);
            ++slot;
        }
        pthread_atfork(nullptr, nullptr, noteForkEverywhere);
        return made;
    }();
    return all;
}

}  // namespace

Backend* backendWithId(af_backend id) {
    return id > 0 && id == idOf(slotOf(id)) ? slots()[slotOf(id)].load() : nullptr;
}

Backend* backendNamed(const std::string& name) {
    for (size_t slot = 0; slot < backendSlots; ++slot) {
        Backend* holder = slots()[slot];
        if (!holder) {
            if (findPlugin(name).path.empty()) {
                return nullptr;
            }
            auto added = std::make_unique<Backend>(idOf(slot), name);
            if (slots()[slot].compare_exchange_strong(holder, added.get())) {
                return added.release();
            }
        }
        if (holder->name() == name) {
            return holder;
        }
    }
    fail(AF_ERR_NOT_SUPPORTED, text("a process can use at most {} backends", backendSlots));
}

Status absentStatus(const std::string& name) {
    return blockedStatus(name, findPlugin(name).obstacle.value_or(
                                   unknownFailure("the plugin's file appeared only just now", {})));
}

std::vector<Backend*> installedBackends() {
    std::vector<Backend*> backends;
    for (const af_backend id : builtInBackends) {
        backends.push_back(backendWithId(id));
    }
    for (const std::string& name : installedPlugins()) {
        Backend* backend = backendNamed(name);
        if (backend && backend->id() > AF_BACKEND_OPENCL) {
            backends.push_back(backend);
        }
    }
    return backends;
}

void suggestAlternative(Status& status, anyfire_depth depth) {
    if (status.available || status.backend != "cuda" || status.cause == "no-device" ||
        status.cause == "forked-after-init") {
        return;
    }
    Backend& backend = *backendWithId(AF_BACKEND_OPENCL);
    const Status opencl = backend.status();
    Strings gpus;
    size_t first = 0;
    for (size_t i = 0; opencl.available && i < opencl.devices.size(); ++i) {
        const DeviceInfo& device = opencl.devices[i];
        if (device.kind == AFP_DEVICE_GPU &&
            system::contains(system::lowercase(device.platform + device.name), "nvidia")) {
            first = gpus.empty() ? i : first;
            system::addOnce(gpus, device.name);
        }
    }
    if (gpus.empty() ||
        (depth == ANYFIRE_THOROUGH && !backend.examine(static_cast<int>(first)).available)) {
        return;
    }
    status.fixes.push_back(
        text("export ANYFIRE_BACKEND=opencl:{}  # meanwhile, the same GPUs work through OpenCL: {}",
             first, system::join(gpus, ", ")));
}

void rescan() {
    for (Backend* backend : slots()) {
        if (backend) {
            backend->forget();
        }
    }
}

}  // namespace anyfire::loader
