#include "opencl/selection.hpp"

#include <algorithm>

#include "system/environment.hpp"
#include "system/text.hpp"

namespace anyfire::opencl {
namespace {

/// As the variables spell it.
std::string typeOf(const FoundDevice& device) {
    constexpr const char* names[] = {"CPU", "GPU", "ACC"};
    return names[device.info.kind];
}

bool hasType(const FoundDevice& device, const std::string& type) {
    const std::string wanted = system::lowercase(type);
    return wanted == "all" || wanted.starts_with(system::lowercase(typeOf(device)));
}

int rankOf(const FoundDevice& device) {
    if (device.info.kind == AFP_DEVICE_GPU) {
        return device.sharesHostMemory ? 1 : 0;
    }
    return device.info.kind == AFP_DEVICE_ACCELERATOR ? 2 : 3;
}

/// The first device of the type in `variable`. Adds a finding if it is set and there is none.
FoundDevice* findType(const char* variable, bool blocks, Selection& selection) {
    const auto type = system::variable(variable);
    if (!type || selection.devices.empty()) {
        return nullptr;
    }
    support::Finding finding{
        .cause = "device-selection-invalid",
        .summary = text("{}={} matches no device", variable, system::printable(*type)),
        .fixes = {text("unset {}", variable)},
        .blocks = blocks};
    for (FoundDevice& device : selection.devices) {
        if (hasType(device, *type)) {
            return &device;
        }
        finding.evidence.push_back(text("{} is of type {}", device.info.name, typeOf(device)));
    }
    selection.findings.push_back(finding);
    return nullptr;
}

}  // namespace

Selection selectDevices(const std::vector<Contact>& contacts) {
    Selection selection;
    std::vector<FoundDevice>& devices = selection.devices;
    for (const Contact& contact : contacts) {
        devices.insert(devices.end(), contact.devices.begin(), contact.devices.end());
    }
    std::stable_sort(devices.begin(), devices.end(),
                     [](const FoundDevice& left, const FoundDevice& right) {
                         return rankOf(left) < rankOf(right);
                     });
    if (findType(onlyTypeVariable, true, selection) != nullptr) {
        const std::string type = *system::variable(onlyTypeVariable);
        std::erase_if(devices,
                      [&type](const FoundDevice& device) { return !hasType(device, type); });
    }
    if (FoundDevice* first = findType(defaultTypeVariable, false, selection)) {
        first->info.isDefault = true;
    }
    return selection;
}

}  // namespace anyfire::opencl
