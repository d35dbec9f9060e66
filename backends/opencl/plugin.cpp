#include <map>

#include "opencl/checks.hpp"
#include "opencl/device.hpp"
#include "opencl/math/math.hpp"
#include "opencl/selection.hpp"
#include "support/failure.hpp"
#include "system/text.hpp"

namespace anyfire::opencl {
namespace {

struct State {
    std::vector<FoundDevice> found;  // by the last open() that succeeded
    std::map<cl_device_id, std::unique_ptr<gpu::OpenDevice>> devices;
};

State& state() {
    static auto* const instance = new State;  // leaked, as other threads may outlive main()
    return *instance;
}

void reportSurroundings(const IcdList& list, const afp_open_request& request,
                        const support::Report& report) {
    for (const char* name : icdVariables) {
        report.dependsOnVariable(name);
    }
    for (const char* name :
         {defaultDeviceVariable, defaultTypeVariable, onlyTypeVariable, "CUDA_VISIBLE_DEVICES",
          "ROCR_VISIBLE_DEVICES", "GPU_DEVICE_ORDINAL", "POCL_DEVICES", "RUSTICL_ENABLE", "PATH"}) {
        report.dependsOnVariable(name);
    }
    for (const std::string& folder : list.folders) {
        report.dependsOnFile(folder);
    }
    for (const Icd& icd : list.icds) {
        if (icd.source == IcdSource::File) {
            report.dependsOnFile(icd.origin);
        }
        if (!icd.path.empty() && !support::isAvoided(request, icd.path)) {
            report.dependsOnFile(icd.path);
            report.driver(icd.path);
        }
    }
}

void reportContacts(const Facts& facts, const support::Report& report) {
    for (const Contact& contact : facts.contacts) {
        if (contact.icd.problem.empty()) {
            report.note(text("{} ({}) has {} usable devices", contact.icd.path,
                             contact.icd.origin.empty() ? "not registered" : contact.icd.origin,
                             contact.devices.size()));
        }
    }
    for (const system::PciGpu& gpu : facts.pciGpus) {
        report.hardware(gpu.describe());
    }
}

void open(const afp_open_request& request, const support::Report& report) {
    IcdList list = findIcds();
    reportSurroundings(list, request, report);
    if (request.depth == AFP_OPEN_SURVEY) {
        return;
    }

    const Facts facts = gatherFacts(std::move(list), request, report);
    reportContacts(facts, report);
    Selection selection = selectDevices(facts.contacts);
    std::vector<support::DeviceInfo> devices;
    for (const FoundDevice& device : selection.devices) {
        devices.push_back(device.info);
    }

    gpu::Findings findings = checkIcds(facts);
    gpu::append(findings, std::move(selection.findings));
    gpu::append(findings, gpu::applyDefaultDevice(defaultDeviceVariable, devices));
    gpu::append(findings, checkLoader(report));
    if (!devices.empty()) {
        gpu::append(findings, gpu::checkKernelCache(request.depth));
    }
    gpu::reportAll(report, std::move(findings));
    if (devices.empty()) {
        throw support::Failure(AFP_UNAVAILABLE,
                               "every OpenCL driver crashed or hung when last started");
    }

    for (const support::DeviceInfo& device : devices) {
        report.device(device);
    }
    reportMathLibraries(report, request.depth);
    state().found = std::move(selection.devices);
}

std::unique_ptr<gpu::OpenDevice> start(const FoundDevice& found, const afp_host& host,
                                       const support::Report& report) {
    report.step(text("making a context on {}", found.info.name));
    std::unique_ptr<gpu::OpenDevice> device;
    gpu::Findings findings;
    try {
        device = makeDevice(found.id, host);
    } catch (const support::Failure& failure) {
        findings.push_back(
            {.cause = "unknown",
             .summary = text("{} does not open: {}", found.info.name, failure.what()),
             .evidence = {failure.what()},
             .fixes = {"See whether another program holds the device or its memory"},
             .certainty = AFP_UNKNOWN});
    }
    if (device && found.vendorId == nvidiaVendorId) {
        gpu::append(findings, checkNvidiaCompiler(*device));
    }
    gpu::reportAll(report, std::move(findings));
    return device;
}

gpu::OpenDevice& openDevice(uint32_t index, const afp_host& host, const support::Report& report) {
    if (index >= state().found.size()) {
        throw support::Failure(AFP_FAILED, text("there is no OpenCL device {}", index));
    }
    const FoundDevice& found = state().found[index];
    std::unique_ptr<gpu::OpenDevice>& device = state().devices[found.id];
    if (!device) {
        device = start(found, host, report);
    }
    return *device;
}

}  // namespace
}  // namespace anyfire::opencl

const afp_plugin* anyfire_plugin() {
    using namespace anyfire;
    return gpu::pluginTable({.name = "opencl",
                             .open = opencl::open,
                             .openDevice = opencl::openDevice,
                             .math = &opencl::mathTable});
}
