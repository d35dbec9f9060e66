// Statuses, and the selection that holds some, as the C structures of anyfire.h.
#include <anyfire/selection.h>
#include <anyfire/status.h>

#include <memory>
#include <mutex>
#include <unordered_map>

#include "api/guard.hpp"
#include "common/fork_safe_mutex.hpp"
#include "loader/explain_library.hpp"
#include "loader/findings.hpp"
#include "loader/machine.hpp"
#include "runtime/decision.hpp"
#include "runtime/selection.hpp"

using namespace anyfire;
using api::guard;

namespace {

/// Owns all that some C structures point to.
class Arena {
  public:
    template <class Value>
    const Value& keep(Value value) {
        const auto owned = std::make_shared<Value>(std::move(value));
        owned_.push_back(owned);
        return *owned;
    }

    /// The status must outlive the result.
    anyfire_status view(const Status& status) {
        return {.backend = status.backend.c_str(),
                .path = status.path.c_str(),
                .available = status.available,
                .cause = status.cause.c_str(),
                .certainty = static_cast<afp_certainty>(status.certainty),
                .summary = status.summary.c_str(),
                .evidence = view(status.evidence),
                .fixes = view(status.fixes),
                .blockers = view(status.blockers, true),
                .blocker_count = status.blockers.size(),
                .warnings = view(status.warnings, false),
                .warning_count = status.warnings.size(),
                .devices = viewEach<afp_device_info>(status.devices),
                .device_count = status.devices.size(),
                .components = viewEach<afp_component>(status.components),
                .component_count = status.components.size(),
                .hardware = view(status.hardware),
                .notes = view(status.notes)};
    }

    template <class View, class Item>
    const View* viewEach(const std::vector<Item>& items) {
        std::vector<View> views;
        for (const Item& item : items) {
            views.push_back(view(item));
        }
        return keep(std::move(views)).data();
    }

  private:
    const char* const* view(const std::vector<std::string>& lines) {
        std::vector<const char*> views;
        for (const std::string& line : lines) {
            views.push_back(line.c_str());
        }
        views.push_back(nullptr);
        return keep(std::move(views)).data();
    }

    const afp_finding* view(const std::vector<Finding>& findings, bool blocks) {
        std::vector<afp_finding> views;
        for (const Finding& finding : findings) {
            views.push_back({finding.cause.c_str(), static_cast<afp_certainty>(finding.certainty),
                             blocks, finding.summary.c_str(), view(finding.evidence),
                             view(finding.fixes)});
        }
        return keep(std::move(views)).data();
    }

    static afp_device_info view(const DeviceInfo& device) {
        return {device.name.c_str(),
                device.platform.c_str(),
                device.toolkit.c_str(),
                device.compute.c_str(),
                device.kind,
                device.memoryBytes,
                device.computeUnits,
                device.hasDouble,
                device.isDefault};
    }

    static afp_component view(const Component& component) {
        return {component.name.c_str(), component.available, component.path.c_str(),
                component.version.c_str(), component.cause.c_str()};
    }

    std::vector<std::shared_ptr<const void>> owned_;
};

/// What callers hold, so that releasing anything else is an error rather than a crash.
class Loans {
  public:
    template <class View>
    const View* lend(View view, Arena arena) {
        const View* lent = &arena.keep(view);
        const std::lock_guard lock(mutex_);
        arenas_.emplace(lent, std::move(arena));
        return lent;
    }

    void takeBack(const char* name, const void* view) {
        const std::lock_guard lock(mutex_);
        if (view && arenas_.erase(view) == 0) {
            badArgument(AF_ERR_ARG, name, "a released or foreign pointer", "one that is held");
        }
    }

  private:
    ForkSafeMutex mutex_;
    std::unordered_map<const void*, Arena> arenas_;
};

Loans& loans() {
    static Loans& all = *new Loans;
    return all;
}

const anyfire_status* lend(Status status) {
    Arena arena;
    const anyfire_status view = arena.view(arena.keep(std::move(status)));
    return loans().lend(view, std::move(arena));
}

Status statusOf(const loader::Wish& wish, anyfire_depth depth) {
    loader::Backend* backend = loader::backendNamed(wish.backend);
    if (!backend) {
        return loader::absentStatus(wish.backend);
    }
    Status status = depth == ANYFIRE_THOROUGH ? backend->examine(wish.device) : backend->status();
    if (status.available && wish.device >= std::ssize(status.devices)) {
        return loader::noSuchDevice(status, wish.device);
    }
    loader::suggestAlternative(status, depth);
    return status;
}

}  // namespace

af_err anyfire_get_status(const anyfire_status** out, const char* backend, anyfire_depth depth) {
    return guard(__func__, [&] {
        requireNotNull("out", out);
        requireNotNull("backend", backend);
        requireInRange("depth", depth, ANYFIRE_QUICK, ANYFIRE_THOROUGH);
        *out = lend(statusOf(loader::parseWish("argument 'backend'", backend), depth));
    });
}

af_err anyfire_explain_library(const anyfire_status** out, const char* path, anyfire_host host) {
    return guard(__func__, [&] {
        requireNotNull("out", out);
        requireNotNull("path", path);
        requireInRange("host", host, ANYFIRE_THIS_PROCESS, ANYFIRE_NEW_PROCESS);
        const bool here = host == ANYFIRE_THIS_PROCESS;
        *out = lend(loader::explainLibrary(
            path, here ? loader::Host::ThisProcess : loader::Host::NewProcess));
    });
}

af_err anyfire_inspect_machine(const anyfire_status** out) {
    return guard(__func__, [&] {
        requireNotNull("out", out);
        *out = lend(loader::inspectMachine());
    });
}

af_err anyfire_release_status(const anyfire_status* status) {
    return guard(__func__, [&] { loans().takeBack("status", status); });
}

af_err anyfire_rescan() { return guard(__func__, loader::rescan); }

af_err anyfire_get_selection(const anyfire_selection** out) {
    return guard(__func__, [&] {
        requireNotNull("out", out);
        const runtime::Device& device = runtime::activeDevice();
        const runtime::Decision& decision = runtime::activeDecision();
        Arena arena;
        const anyfire_selection view = {
            .backend = device.backend(),
            .name = runtime::requireBackend(device.backend()).name().c_str(),
            .device = device.index(),
            .rule = decision.rule,
            .reason = runtime::describe(decision.rule),
            .skipped = arena.viewEach<anyfire_status>(decision.skipped),
            .skipped_count = decision.skipped.size()};
        *out = loans().lend(view, std::move(arena));
    });
}

af_err anyfire_release_selection(const anyfire_selection* selection) {
    return guard(__func__, [&] { loans().takeBack("selection", selection); });
}
