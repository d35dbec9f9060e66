// The C++ form of anyfire/status.h's structures, which describe the fields. These types never cross
// the library's boundary, so they suit any standard library.
#ifndef ANYFIRE_STATUS_DATA_HPP
#define ANYFIRE_STATUS_DATA_HPP

#include <anyfire/plugin/status.h>

#include <string>
#include <vector>

namespace anyfire {

enum class Certainty { Confirmed = AFP_CONFIRMED, Likely = AFP_LIKELY, Unknown = AFP_UNKNOWN };

inline const char* nameOf(Certainty certainty) {
    switch (certainty) {
        case Certainty::Confirmed: return "confirmed";
        case Certainty::Likely: return "likely";
        default: return "unknown";
    }
}

struct Finding {
    std::string cause;
    Certainty certainty = Certainty::Confirmed;
    std::string summary;
    std::vector<std::string> evidence;
    std::vector<std::string> fixes;
};

struct DeviceInfo {
    std::string name;
    std::string platform;
    std::string toolkit;
    std::string compute;
    afp_device_kind kind = AFP_DEVICE_CPU;
    uint64_t memoryBytes = 0;
    uint32_t computeUnits = 0;
    bool hasDouble = false;
    bool isDefault = false;
};

struct Component {
    std::string name;
    bool available = false;
    std::string path;
    std::string version;
    std::string cause;
};

struct Status {
    std::string backend;
    std::string path;
    bool available = false;
    std::string cause;
    Certainty certainty = Certainty::Confirmed;
    std::string summary;
    std::vector<std::string> evidence;
    std::vector<std::string> fixes;
    std::vector<Finding> blockers;
    std::vector<Finding> warnings;
    std::vector<DeviceInfo> devices;
    std::vector<Component> components;
    std::vector<std::string> hardware;
    std::vector<std::string> notes;
};

namespace detail {

inline std::string fromC(const char* value) { return value ? value : ""; }

inline std::vector<std::string> fromC(const char* const* list) {
    std::vector<std::string> values;
    for (; list && *list; ++list) {
        values.emplace_back(*list);
    }
    return values;
}

inline Finding fromC(const afp_finding& source) {
    Finding finding;
    finding.cause = fromC(source.cause);
    finding.certainty = static_cast<Certainty>(source.certainty);
    finding.summary = fromC(source.summary);
    finding.evidence = fromC(source.evidence);
    finding.fixes = fromC(source.fixes);
    return finding;
}

inline DeviceInfo fromC(const afp_device_info& source) {
    DeviceInfo device;
    device.name = fromC(source.name);
    device.platform = fromC(source.platform);
    device.toolkit = fromC(source.toolkit);
    device.compute = fromC(source.compute);
    device.kind = source.kind;
    device.memoryBytes = source.memory_bytes;
    device.computeUnits = source.compute_units;
    device.hasDouble = source.has_f64 != 0;
    device.isDefault = source.is_default != 0;
    return device;
}

inline Component fromC(const afp_component& source) {
    Component component;
    component.name = fromC(source.name);
    component.available = source.available != 0;
    component.path = fromC(source.path);
    component.version = fromC(source.version);
    component.cause = fromC(source.cause);
    return component;
}

}  // namespace detail
}  // namespace anyfire

#endif
