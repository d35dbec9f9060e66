#include "runtime/selection.hpp"

#include <cstdio>
#include <memory>
#include <utility>

#include "common/error.hpp"
#include "runtime/decision.hpp"
#include "system/environment.hpp"

namespace anyfire::runtime {
namespace {

using loader::Wish;

/// Plain data, so that reading it needs no guard, and it is still there while the thread exits.
struct ThreadChoice {
    Device* device;  ///< null while the thread follows the process's default
    const Decision* decision;
    /// Going back to a backend goes back to the device that the thread had there.
    Device* lastUsed[loader::backendSlots];
    ThreadChoice* outer;  ///< what popBackend() restores
};

thread_local ThreadChoice mine;

std::atomic<const Decision*> processDefault{nullptr};
std::atomic<af_backend> linkedDefault{AF_BACKEND_DEFAULT};

bool isAutomatic(const std::vector<Wish>& wishes) { return wishes.front().backend.empty(); }

/// Null if the variable leaves the choice open.
const Decision* decideByEnvironment() {
    constexpr const char* name = "ANYFIRE_BACKEND";
    try {
        const auto wishes = loader::parseChoice(name, system::variable(name).value_or("auto"));
        return isAutomatic(wishes) ? nullptr : &decide(wishes, ANYFIRE_RULE_ENVIRONMENT);
    } catch (const Error& error) {
        // Bindings make a first call to test the library, and swallow its error.
        static std::atomic<bool> said = false;
        if (!said.exchange(true)) {
            std::fprintf(stderr, "AnyFire: %s\n", error.what());
        }
        fail(AF_ERR_LOAD_LIB, error.what());
    }
}

const Decision& decideUnasked() {
    if (const Decision* decision = decideByEnvironment()) {
        return *decision;
    }
    if (const af_backend linked = linkedDefault; linked != AF_BACKEND_DEFAULT) {
        return decide({{requireBackend(linked).name()}}, ANYFIRE_RULE_LINKED);
    }
    return decide({Wish()}, ANYFIRE_RULE_AUTOMATIC);
}

[[gnu::noinline]] const Decision& establishDefault() {
    const Decision* decided = &decideUnasked();
    const Decision* earlier = nullptr;
    return processDefault.compare_exchange_strong(earlier, decided) ? *decided : *earlier;
}

const Decision& defaultDecision() {
    const Decision* decision = processDefault.load(std::memory_order_acquire);
    return decision ? *decision : establishDefault();
}

void adopt(Device& device, const Decision& decision) {
    mine.device = &device;
    mine.decision = &decision;
    mine.lastUsed[loader::slotOf(device.backend())] = &device;
}

/// The device that this thread last had on the backend, or else the one that the process's default
/// names there.
int familiarDevice(const loader::Backend& backend) {
    if (const Device* last = mine.lastUsed[loader::slotOf(backend.id())]) {
        return last->index();
    }
    const Decision* usual = processDefault;
    return usual && usual->device->backend() == backend.id() ? usual->device->index()
                                                             : loader::anyDevice;
}

void choose(std::vector<Wish> wishes) {
    if (isAutomatic(wishes)) {
        defaultDecision();
        mine.device = nullptr;
        mine.decision = nullptr;
        return;
    }
    for (Wish& wish : wishes) {
        const bool open = wish.device == loader::anyDevice && !wish.backend.empty();
        if (const loader::Backend* backend = open ? loader::backendNamed(wish.backend) : nullptr) {
            wish.device = familiarDevice(*backend);
        }
    }
    const Decision& decision = decide(wishes, ANYFIRE_RULE_THREAD);
    adopt(*decision.device, decision);
}

}  // namespace

Device& activeDevice() {
    Device* device = mine.device;
    return device ? *device : *defaultDecision().device;
}

const Decision& activeDecision() { return mine.decision ? *mine.decision : defaultDecision(); }

Device& hostDevice() { return deviceOf(requireBackend(AF_BACKEND_CPU), loader::anyDevice); }

int deviceCount() { return deviceCount(activeDevice().backend()); }

Device& deviceAt(int index) {
    const af_backend backend = activeDevice().backend();
    requireInRange("device", index, 0, deviceCount(backend) - 1);
    return deviceOf(requireBackend(backend), index);
}

void setBackend(af_backend backend) {
    choose({backend == AF_BACKEND_DEFAULT ? Wish() : Wish{requireBackend(backend).name()}});
}

void setBackend(std::string_view choice) {
    choose(loader::parseChoice("argument 'choice'", choice));
}

void setDevice(int index) {
    Device& device = deviceAt(index);
    adopt(device, activeDecision());
}

void pushBackend(std::string_view choice) {
    auto saved = std::make_unique<ThreadChoice>(mine);
    setBackend(choice);
    mine.outer = saved.release();
}

void popBackend() {
    const std::unique_ptr<ThreadChoice> saved(mine.outer);
    if (!saved) {
        fail(AF_ERR_ARG, "this thread has pushed no backend");
    }
    mine = *saved;
}

void setDefaultBackend(std::string_view choice) {
    const std::vector<Wish> wishes = loader::parseChoice("argument 'choice'", choice);
    processDefault = isAutomatic(wishes) ? &decideUnasked() : &decide(wishes, ANYFIRE_RULE_PROCESS);
}

void setLinkedDefault(af_backend backend) {
    af_backend none = AF_BACKEND_DEFAULT;
    linkedDefault.compare_exchange_strong(none, backend);
}

DeviceScope::DeviceScope(Device& device) : previous_(std::exchange(mine.device, &device)) {}

DeviceScope::~DeviceScope() { mine.device = previous_; }

}  // namespace anyfire::runtime
