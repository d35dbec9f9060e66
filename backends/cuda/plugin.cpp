#include <map>
#include <mutex>

#include "cuda/device.hpp"
#include "cuda/diagnosis/checks.hpp"
#include "cuda/driver.hpp"
#include "cuda/math/math.hpp"
#include "cuda/native.hpp"
#include "cuda/toolkit_libraries.hpp"
#include "support/failure.hpp"
#include "system/text.hpp"

namespace anyfire::cuda {
namespace {

constexpr const char* defaultDeviceVariable = "AF_CUDA_DEFAULT_DEVICE";

struct UsableGpu {
    Gpu gpu;
    Target target;
};

struct State {
    std::mutex toolkitsMutex;  // maths libraries load outside open()
    // From the last open() that succeeded.
    ToolkitChoice toolkits;
    std::vector<UsableGpu> gpus;
    std::map<int, std::unique_ptr<gpu::OpenDevice>> devicesByOrdinal;
};

State& state() {
    static auto* const instance = new State;  // leaked, as other threads may outlive main()
    return *instance;
}

void reportSurroundings(const std::vector<DriverCandidate>& drivers,
                        const support::Report& report) {
    for (const char* name : {"CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "CUDA_MPS_PIPE_DIRECTORY",
                             defaultDeviceVariable}) {
        report.dependsOnVariable(name);
    }
    for (const char* name : system::cudaRootVariables) {
        report.dependsOnVariable(name);
    }
    for (const char* name : system::cudaSearchVariables) {
        report.dependsOnVariable(name);
    }
    for (const DriverCandidate& candidate : drivers) {
        report.dependsOnFile(candidate.file.path);
        if (candidate.flaw == DriverFlaw::None) {
            report.driver(candidate.file.path);
        }
    }
}

void reportChoices(const Facts& facts, const support::Report& report) {
    if (facts.contact.driver) {
        const system::CudaDriverFile& file = *facts.contact.driver;
        report.component(
            "driver", file.path,
            text("{}{}for CUDA up to {}", file.version, file.version.empty() ? "" : ", ",
                 cudaVersionText(facts.contact.cudaVersion)));
    }
    report.note("besides the library search path, drivers were looked for in " +
                system::join(system::nvidiaDriverFolders(), ", "));
    if (facts.toolkits.chosen) {
        report.note("using " + facts.toolkits.chosen->describe());
        report.dependsOnFile(facts.toolkits.chosen->install.find(system::CudaLibrary::Nvrtc));
        report.dependsOnFile(facts.toolkits.chosen->install.nvrtcBuiltins);
    }
    for (const ToolkitCandidate& other : facts.toolkits.others) {
        report.note("not using " + other.describe());
    }
    report.note("no toolkit in " + system::join(facts.toolkits.emptyPlaces, ", "));
    for (const std::string& description : facts.hardware.descriptions) {
        report.hardware(description);
    }
    for (const Gpu& gpu : facts.contact.gpus) {
        report.hardware(gpu.info.name);
    }
}

std::vector<UsableGpu> usableGpus(const Facts& facts) {
    std::vector<UsableGpu> usable;
    const auto& chosen = facts.toolkits.chosen;
    for (size_t index = 0; chosen && index < chosen->targets.size(); ++index) {
        if (chosen->targets[index]) {
            usable.push_back({facts.contact.gpus[index], *chosen->targets[index]});
            usable.back().gpu.info.toolkit = chosen->install.version();
        }
    }
    return usable;
}

void open(const afp_open_request& request, const support::Report& report) {
    std::vector<DriverCandidate> drivers = findDriverCandidates(request);
    reportSurroundings(drivers, report);
    if (request.depth == AFP_OPEN_SURVEY) {
        return;
    }

    const Facts facts = gatherFacts(std::move(drivers), report);
    reportChoices(facts, report);
    std::vector<UsableGpu> gpus = usableGpus(facts);
    std::vector<support::DeviceInfo> devices;
    for (const UsableGpu& usable : gpus) {
        devices.push_back(usable.gpu.info);
    }

    gpu::Findings findings = checkDriverFiles(facts);
    gpu::append(findings, checkContact(facts));
    gpu::append(findings, checkToolkits(facts));
    gpu::append(findings, checkComponents(facts, request.depth, report));
    gpu::append(findings, gpu::applyDefaultDevice(defaultDeviceVariable, devices));
    if (!gpus.empty()) {
        gpu::append(findings, gpu::checkKernelCache(request.depth));
    }
    gpu::reportAll(report, std::move(findings));
    if (gpus.empty()) {
        throw support::Failure(AFP_UNAVAILABLE,
                               "the CUDA driver crashed or hung when last started");
    }

    for (const support::DeviceInfo& device : devices) {
        report.device(device);
    }
    const std::lock_guard lock(state().toolkitsMutex);
    state().toolkits = facts.toolkits;
    state().gpus = std::move(gpus);
}

std::unique_ptr<gpu::OpenDevice> start(const UsableGpu& usable, const afp_host& host,
                                       const support::Report& report) {
    const int ordinal = usable.gpu.ordinal;
    report.step(text("making a context on CUDA device {}", ordinal));
    CUdevice handle = 0;
    check(driver().cuDeviceGet(&handle, ordinal), "cuDeviceGet");
    CUcontext context = nullptr;
    const CUresult result = driver().cuDevicePrimaryCtxRetain(&context, handle);
    if (result != CUDA_SUCCESS) {
        gpu::reportAll(report, {explainContextFailure(usable.gpu, result)});
    }

    const system::CudaInstall& toolkit = state().toolkits.chosen->install;
    auto device = makeDevice(ordinal, context, toolkit, usable.target, host);
    if (usable.target.isPortable) {
        const ContextScope scope(context);
        if (const gpu::Verdict verdict = checkPortableKernels(*device, toolkit)) {
            gpu::reportAll(report, {*verdict});
        }
    }
    return device;
}

gpu::OpenDevice& openDevice(uint32_t index, const afp_host& host, const support::Report& report) {
    if (index >= state().gpus.size()) {
        throw support::Failure(AFP_FAILED, text("there is no CUDA device {}", index));
    }
    const UsableGpu& usable = state().gpus[index];
    std::unique_ptr<gpu::OpenDevice>& device = state().devicesByOrdinal[usable.gpu.ordinal];
    if (!device) {
        device = start(usable, host, report);
    }
    return *device;
}

}  // namespace

support::Library loadToolkitLibrary(system::CudaLibrary library) {
    const std::lock_guard lock(state().toolkitsMutex);
    return loadMathLibrary(mathInstallOf(state().toolkits), library);
}

}  // namespace anyfire::cuda

const afp_plugin* anyfire_plugin() {
    using namespace anyfire;
    return gpu::pluginTable({.name = "cuda",
                             .open = cuda::open,
                             .openDevice = cuda::openDevice,
                             .math = &cuda::mathTable});
}
