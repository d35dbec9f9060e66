#include "runtime/decision.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <memory>

#include "common/error.hpp"
#include "loader/findings.hpp"
#include "loader/interned.hpp"
#include "system/trace.hpp"

namespace anyfire::runtime {
namespace {

using loader::anyDevice;
using loader::Backend;

/// A backend's devices, fixed from when the first of them was opened.
struct Roster {
    std::vector<DeviceInfo> facts;
    std::vector<std::atomic<Device*>> devices;
    int first;
};

std::array<std::atomic<Roster*>, loader::backendSlots> rosters;
loader::Interned<Decision> decisions;

struct Attempt {
    Device* device = nullptr;
    Status refusal;
    af_err code = AF_ERR_LOAD_LIB;
};

Device* alreadyOpen(const Backend& backend, int index) {
    const Roster* roster = rosters[loader::slotOf(backend.id())];
    if (!roster || backend.forked() || index >= std::ssize(roster->devices)) {
        return nullptr;
    }
    return roster->devices[index == anyDevice ? roster->first : index];
}

/// The backend runs this under its lock.
bool openAndEnrol(Backend& backend, int index, const std::vector<DeviceInfo>& facts,
                  const afp_report& report) {
    if (alreadyOpen(backend, index)) {
        return true;
    }
    const DeviceInfo& info = facts[index];
    Device* device = Device::open(
        {&backend.plugin(), backend.id(), index, info.name, info.memoryBytes, info.hasDouble},
        report);
    if (!device) {
        return false;
    }
    std::atomic<Roster*>& roster = rosters[loader::slotOf(backend.id())];
    if (!roster) {
        roster = new Roster{facts, std::vector<std::atomic<Device*>>(facts.size()),
                            loader::defaultDevice(facts)};
    }
    roster.load()->devices.at(index) = device;
    trace(Topic::Load, "opened {}:{}, {}", backend.name(), index, info.name);
    return true;
}

Attempt tryOnly(Backend& backend, int index) {
    if (Device* device = alreadyOpen(backend, index)) {
        return {device};
    }
    const Status opened = backend.open(index);
    if (!opened.available) {
        return {.refusal = opened};
    }
    if (index >= std::ssize(opened.devices)) {
        return {.refusal = loader::noSuchDevice(opened, index), .code = AF_ERR_ARG};
    }
    index = index == anyDevice ? loader::defaultDevice(opened.devices) : index;
    Status status = backend.openDevice(index, [&](const afp_report& report) {
        return openAndEnrol(backend, index, opened.devices, report);
    });
    return {alreadyOpen(backend, index), std::move(status)};
}

Attempt tryDevice(Backend& backend, int index) {
    Attempt last;
    Status status = loader::onFirstFreeDevice(index, [&](int candidate) {
        last = tryOnly(backend, candidate);
        return last.refusal;
    });
    return {last.device, std::move(status), last.code};
}

bool isAccelerated(const DeviceInfo& device) { return device.kind != AFP_DEVICE_CPU; }

Attempt tryOpenClGpu(Backend& opencl) {
    Status status = opencl.status();
    if (!status.available) {
        return {.refusal = status};
    }
    const auto gpu = std::find_if(status.devices.begin(), status.devices.end(), isAccelerated);
    if (gpu == status.devices.end()) {
        status.cause = "no-opencl-gpu";
        status.summary = "it has no GPU or accelerator, and the cpu backend is faster on a CPU";
        return {.refusal = status};
    }
    const bool hasDefault = status.devices[loader::defaultDevice(status.devices)].isDefault;
    return tryDevice(opencl,
                     hasDefault ? anyDevice : static_cast<int>(gpu - status.devices.begin()));
}

/// Said once, and only where a GPU sits idle that the user would expect to be at work.
void announcePassedOverGpu(const Device& chosen, const std::vector<Status>& skipped) {
    static std::atomic<bool> said = false;
    for (const Status& status : skipped) {
        const auto gpu = std::find_if(status.devices.begin(), status.devices.end(), isAccelerated);
        if (status.hardware.empty() && gpu == status.devices.end()) {
            continue;
        }
        if (!said.exchange(true)) {
            const std::string message = text(
                "AnyFire: using {} ({}) and not {}, although this machine has {}.\n{}\n"
                "To choose a backend yourself, and silence this, set ANYFIRE_BACKEND.\n",
                requireBackend(chosen.backend()).name(), chosen.name(), status.backend,
                status.hardware.empty() ? gpu->name : status.hardware.front(),
                loader::errorTextOf({status}));
            std::fputs(message.c_str(), stderr);
        }
    }
}

/// Keeps the refusals, and gives the device if there is one.
class Search {
  public:
    Device* consider(Attempt attempt) {
        if (!attempt.device) {
            trace(Topic::Load, "passing over {}: {}", attempt.refusal.backend,
                  attempt.refusal.summary);
            code_ = skipped.empty() ? attempt.code : AF_ERR_LOAD_LIB;
            skipped.push_back(std::move(attempt.refusal));
        }
        return attempt.device;
    }

    Device* automatically() {
        Backend& opencl = requireBackend(AF_BACKEND_OPENCL);
        Device* device = consider(tryDevice(requireBackend(AF_BACKEND_CUDA), anyDevice));
        if (!device) {
            device = consider(tryOpenClGpu(opencl));
        }
        if (!device) {
            device = consider(tryDevice(requireBackend(AF_BACKEND_CPU), anyDevice));
        }
        if (!device && skipped[skipped.size() - 2].available) {
            skipped.erase(skipped.end() - 2);
            device = consider(tryDevice(opencl, anyDevice));
        }
        if (device) {
            announcePassedOverGpu(*device, skipped);
        }
        return device;
    }

    Device* byName(const loader::Wish& wish) {
        Backend* backend = loader::backendNamed(wish.backend);
        return consider(backend ? tryDevice(*backend, wish.device)
                                : Attempt{.refusal = loader::absentStatus(wish.backend)});
    }

    [[noreturn]] void giveUp(anyfire_rule rule) const {
        const bool calledFor = rule == ANYFIRE_RULE_THREAD || rule == ANYFIRE_RULE_PROCESS;
        std::string message = calledFor ? "" : text("no backend ({}): ", describe(rule));
        message += loader::errorTextOf(skipped, loader::errorTextBytes - message.size());
        fail(calledFor ? code_ : AF_ERR_LOAD_LIB, message);
    }

    std::vector<Status> skipped;

  private:
    af_err code_ = AF_ERR_LOAD_LIB;
};

const Roster& rosterOf(af_backend backend) { return *rosters[loader::slotOf(backend)]; }

}  // namespace

bool Decision::operator==(const Decision& other) const {
    return device == other.device && rule == other.rule &&
           std::equal(skipped.begin(), skipped.end(), other.skipped.begin(), other.skipped.end(),
                      [](const Status& left, const Status& right) {
                          return left.backend == right.backend && left.summary == right.summary;
                      });
}

const char* describe(anyfire_rule rule) {
    switch (rule) {
        case ANYFIRE_RULE_THREAD: return "set for this thread";
        case ANYFIRE_RULE_PROCESS: return "set as the process's default";
        case ANYFIRE_RULE_ENVIRONMENT: return "asked for by ANYFIRE_BACKEND";
        case ANYFIRE_RULE_LINKED: return "linked as the program's default";
        default: return "chosen automatically";
    }
}

const Decision& decide(const std::vector<loader::Wish>& wishes, anyfire_rule rule) {
    Search search;
    for (const loader::Wish& wish : wishes) {
        if (Device* device = wish.backend.empty() ? search.automatically() : search.byName(wish)) {
            return decisions.keep({device, rule, std::move(search.skipped)});
        }
    }
    search.giveUp(rule);
}

Device& deviceOf(Backend& backend, int index) {
    if (Device* device = alreadyOpen(backend, index)) {
        return *device;
    }
    return *decide({{backend.name(), index}}, ANYFIRE_RULE_THREAD).device;
}

const DeviceInfo& deviceInfo(af_backend backend, int index) {
    requireInRange("device", index, 0, deviceCount(backend) - 1);
    return rosterOf(backend).facts[index];
}

int deviceCount(af_backend backend) { return static_cast<int>(rosterOf(backend).facts.size()); }

Backend& requireBackend(af_backend id) {
    Backend* backend = loader::backendWithId(id);
    if (!backend) {
        badArgument(AF_ERR_ARG, "backend", id,
                    "an af_backend, or an id from anyfire_get_backend_id");
    }
    return *backend;
}

std::vector<Device*> openDevices() {
    std::vector<Device*> open;
    for (const Roster* roster : rosters) {
        for (size_t i = 0; roster && i < roster->devices.size(); ++i) {
            if (Device* device = roster->devices[i]) {
                open.push_back(device);
            }
        }
    }
    return open;
}

}  // namespace anyfire::runtime
