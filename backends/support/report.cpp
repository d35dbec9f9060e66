#include "support/report.hpp"

#include <algorithm>

namespace anyfire::support {
namespace {

std::vector<const char*> nullTerminated(const std::vector<std::string>& lines) {
    std::vector<const char*> pointers;
    pointers.reserve(lines.size() + 1);
    for (const std::string& line : lines) {
        pointers.push_back(line.c_str());
    }
    pointers.push_back(nullptr);
    return pointers;
}

}  // namespace

std::string inOneLine(const Finding& finding) {
    const std::string fix = finding.fixes.empty() ? "" : ". Fix: " + finding.fixes.front();
    return finding.cause + ": " + finding.summary + fix;
}

void Report::finding(const Finding& finding) const {
    const std::vector<const char*> evidence = nullTerminated(finding.evidence);
    const std::vector<const char*> fixes = nullTerminated(finding.fixes);
    const afp_finding plain{.cause = finding.cause.c_str(),
                            .certainty = finding.certainty,
                            .blocks = finding.blocks,
                            .summary = finding.summary.c_str(),
                            .evidence = evidence.data(),
                            .fixes = fixes.data()};
    report_->finding(report_->context, &plain);
}

void Report::device(const DeviceInfo& device) const {
    const afp_device_info plain{.name = device.name.c_str(),
                                .platform = device.platform.c_str(),
                                .toolkit = device.toolkit.c_str(),
                                .compute = device.compute.c_str(),
                                .kind = device.kind,
                                .memory_bytes = device.memoryBytes,
                                .compute_units = device.computeUnits,
                                .has_f64 = device.hasF64,
                                .is_default = device.isDefault};
    report_->device(report_->context, &plain);
}

void Report::component(const std::string& name, const std::string& path,
                       const std::string& version) const {
    const afp_component plain{name.c_str(), 1, path.c_str(), version.c_str(), ""};
    report_->component(report_->context, &plain);
}

void Report::missingComponent(const std::string& name, const std::string& cause) const {
    const afp_component plain{name.c_str(), 0, "", "", cause.c_str()};
    report_->component(report_->context, &plain);
}

void Report::note(const std::string& words) const {
    report_->note(report_->context, words.c_str());
}

void Report::driver(const std::string& path) const {
    report_->driver(report_->context, path.c_str());
}

void Report::dependsOnFile(const std::string& path) const {
    report_->depends_on_file(report_->context, path.c_str());
}

void Report::dependsOnVariable(const char* name) const {
    report_->depends_on_variable(report_->context, name);
}

void Report::step(const std::string& action, const char* causeIfFatal) const {
    report_->step(report_->context, action.c_str(), causeIfFatal);
}

void Report::hardware(const std::string& description) const {
    report_->hardware(report_->context, description.c_str());
}

bool isAvoided(const afp_open_request& request, const std::string& driverPath) {
    const char* const* end = request.avoided_drivers + request.avoided_driver_count;
    return std::find(request.avoided_drivers, end, driverPath) != end;
}

}  // namespace anyfire::support
