// From a list of wishes to an open device, with what was passed over on the way.
#pragma once

#include <anyfire/selection.h>

#include <vector>

#include "loader/choice.hpp"
#include "loader/registry.hpp"
#include "runtime/device.hpp"

namespace anyfire::runtime {

/// Decisions never change, and last until the process ends.
struct Decision {
    Device* device = nullptr;
    anyfire_rule rule = ANYFIRE_RULE_AUTOMATIC;
    std::vector<Status> skipped;

    bool operator==(const Decision& other) const;
};

const char* describe(anyfire_rule rule);

/// The first wish that can be met. If none can, fails with the reasons.
const Decision& decide(const std::vector<loader::Wish>& wishes, anyfire_rule rule);

/// Takes no lock once the device is open. `index` may be loader::anyDevice.
Device& deviceOf(loader::Backend& backend, int index);

/// Of a backend that has a device open. Fails with AF_ERR_ARG if there is no such device.
const DeviceInfo& deviceInfo(af_backend backend, int index);
int deviceCount(af_backend backend);

/// Fails with AF_ERR_ARG if no backend has this id.
loader::Backend& requireBackend(af_backend id);

/// Every device that is open, of any backend.
std::vector<Device*> openDevices();

}  // namespace anyfire::runtime
