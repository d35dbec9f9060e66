// afp_report, for plugins written in C++.
#pragma once

#include <anyfire/plugin/status.h>

#include <string>
#include <vector>

namespace anyfire::support {

/// Something that is wrong; see afp_finding.
struct Finding {
    std::string cause;
    std::string summary;
    std::vector<std::string> evidence;
    std::vector<std::string> fixes;
    afp_certainty certainty = AFP_CONFIRMED;
    bool blocks = true;
};

/// The cause, the summary and the first fix, for an error message.
std::string inOneLine(const Finding& finding);

/// See afp_device_info.
struct DeviceInfo {
    std::string name;
    std::string platform;
    std::string toolkit;
    std::string compute;
    afp_device_kind kind = AFP_DEVICE_GPU;
    uint64_t memoryBytes = 0;
    uint32_t computeUnits = 0;
    bool hasF64 = true;
    bool isDefault = false;
};

class Report {
  public:
    explicit Report(const afp_report* report) : report_(report) {}

    void finding(const Finding& finding) const;
    void device(const DeviceInfo& device) const;
    void component(const std::string& name, const std::string& path,
                   const std::string& version) const;
    /// `cause` is the id of a finding in the same report.
    void missingComponent(const std::string& name, const std::string& cause) const;
    void note(const std::string& words) const;
    void driver(const std::string& path) const;
    void dependsOnFile(const std::string& path) const;
    void dependsOnVariable(const char* name) const;
    void step(const std::string& action, const char* causeIfFatal = nullptr) const;
    void hardware(const std::string& description) const;

  private:
    const afp_report* report_;
};

/// Whether the front has seen this driver crash or hang.
bool isAvoided(const afp_open_request& request, const std::string& driverPath);

}  // namespace anyfire::support
