#include "opencl/checks.hpp"

#include <unistd.h>
#include <algorithm>

#include "support/failure.hpp"
#include "system/elf.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/library_search.hpp"
#include "system/root.hpp"
#include "system/text.hpp"

namespace anyfire::opencl {
namespace {

using gpu::Verdict;
using support::Finding;
using system::shellQuote;

bool loadedWithoutDevice(const Contact& contact) {
    return contact.icd.problem.empty() && contact.devices.empty();
}

std::vector<system::DeviceNode> tryNodes() {
    system::Strings paths = system::numberedNodes("/dev/dri", "renderD");
    paths.push_back(system::rooted("/dev/kfd"));
    paths.push_back(system::rooted("/dev/nvidiactl"));
    std::vector<system::DeviceNode> nodes;
    for (const std::string& path : paths) {
        nodes.push_back(system::tryDeviceNode(path));
    }
    return nodes;
}

std::string runtimeFix(system::GpuVendor vendor, const system::HostKind& host) {
    switch (vendor) {
        case system::GpuVendor::Amd:
            return "sudo apt install mesa-opencl-icd && export RUSTICL_ENABLE=radeonsi  # or ROCm";
        case system::GpuVendor::Intel: return "sudo apt install intel-opencl-icd";
        default:
            return host.inContainer() ? gpu::containerGpuFix(host.container)
                                      : "Install NVIDIA's driver with its OpenCL part (on Debian, "
                                        "nvidia-opencl-icd)";
    }
}

bool isDriverOf(const Contact& contact, const char* name) {
    return system::contains(system::lowercase(system::fileNameOf(contact.icd.path)), name);
}

bool hasDriver(const Facts& facts, const char* name) {
    return std::any_of(facts.contacts.begin(), facts.contacts.end(),
                       [name](const Contact& contact) { return isDriverOf(contact, name); });
}

/// What would give each GPU here the driver that it lacks; last, one for the CPU.
system::Strings runtimeFixes(const Facts& facts) {
    constexpr const char* driverNames[] = {"nvidia", "amdocl", "igdrcl"};  // by GpuVendor
    system::Strings fixes;
    for (const system::PciGpu& gpu : facts.pciGpus) {
        if (!hasDriver(facts, driverNames[static_cast<int>(gpu.vendor)])) {
            system::addOnce(fixes, runtimeFix(gpu.vendor, facts.host));
        }
    }
    if (!facts.hasDevice() && !hasDriver(facts, "pocl")) {
        fixes.emplace_back("sudo apt install pocl-opencl-icd  # OpenCL on the CPU");
    }
    return fixes;
}

Verdict checkNodeModes(const Facts& facts) {
    Verdict verdict = gpu::checkNodeModes(facts.nodes, facts.host);
    if (verdict) {
        verdict->certainty = AFP_LIKELY;  // an ICD does not say which files it needed
    }
    return verdict;
}

Verdict checkNodeCgroup(const Facts& facts) {
    Verdict verdict = gpu::checkNodeCgroup(facts.nodes, facts.host);
    if (verdict) {
        verdict->certainty = AFP_LIKELY;
    }
    return verdict;
}

Verdict checkOverride(const Facts& facts) {
    const IcdList& list = facts.list;
    if (!list.overrideLeadsNowhere) {
        return std::nullopt;
    }
    return Finding{.cause = "icd-env-wrong",
                   .summary = text("{}={} is not a folder, an .icd file or a library",
                                   list.overrideName, system::printable(list.overrideValue)),
                   .evidence = {text("it replaces {}", systemIcdFolder())},
                   .fixes = {text("unset {}", list.overrideName)}};
}

Verdict checkAnyRegistered(const Facts& facts) {
    const IcdList& list = facts.list;
    if (!list.icds.empty() || list.overrideLeadsNowhere) {
        return std::nullopt;
    }
    Finding finding{.cause = "no-icd",
                    .summary = text("no OpenCL driver is registered: there is no .icd file in {}",
                                    system::join(list.folders, " or ")),
                    .fixes = runtimeFixes(facts)};
    for (const system::PciGpu& gpu : facts.pciGpus) {
        finding.evidence.push_back(gpu.describe());
    }
    if (list.overrideName.empty()) {
        finding.evidence.push_back(text("{} was not found either", nvidiaIcdName));
    } else {
        finding.evidence.push_back(
            text("{} names that folder, in place of {}", list.overrideName, systemIcdFolder()));
        finding.fixes.insert(finding.fixes.begin(), text("unset {}", list.overrideName));
    }
    return finding;
}

Verdict checkExposed(const Facts& facts) {
    for (const Icd& icd : facts.list.icds) {
        if (icd.exposure) {
            return gpu::exposureFinding("the OpenCL driver " + libraryNameIn(icd.entry),
                                        *icd.exposure);
        }
    }
    return std::nullopt;
}

Verdict checkLibraries(const Facts& facts) {
    Finding finding{.cause = "icd-library-not-found"};
    for (const Contact& contact : facts.contacts) {
        const Icd& icd = contact.icd;
        if (icd.problem.empty() || icd.source == IcdSource::Unregistered || icd.exposure) {
            continue;
        }
        if (finding.summary.empty()) {
            finding.summary =
                text("the OpenCL driver in {} cannot be loaded: {}", icd.origin, icd.problem);
        }
        finding.evidence.push_back(
            text("{} says \"{}\": {}", icd.origin, system::printable(icd.entry), icd.problem));
        if (!icd.path.empty()) {
            finding.fixes.push_back(
                text("anyfire doctor --library {}  # says what it lacks", shellQuote(icd.path)));
        }
        system::addOnce(finding.fixes, text("Reinstall that driver, or correct {}", icd.origin));
    }
    return finding.evidence.empty() ? Verdict() : finding;
}

/// We read such a file as it was meant; ICD loaders do not.
Verdict checkSpelling(const Facts& facts) {
    for (const Contact& contact : facts.contacts) {
        const Icd& icd = contact.icd;
        const std::string meant = libraryNameIn(icd.entry);
        if (icd.source == IcdSource::File && icd.problem.empty() && icd.entry != meant &&
            icd.entry != meant + "\n") {
            return Finding{
                .cause = "icd-library-not-found",
                .summary = text("{} has stray characters, so other programs will not "
                                "find its driver",
                                icd.origin),
                .evidence = {text("it says \"{}\"", system::printable(icd.entry))},
                .fixes = {text("echo {} | sudo tee {}", shellQuote(meant), shellQuote(icd.origin))},
                .blocks = false};
        }
    }
    return std::nullopt;
}

/// PoCL offers no device unless it can write to its cache, which it has by now tried to make.
void blamePoclCache(Finding& finding) {
    const auto base = system::rawVariable("XDG_CACHE_HOME");
    const auto home = system::rawVariable("HOME");
    const std::string usual = base ? *base + "/pocl" : home ? *home + "/.cache/pocl" : "/tmp/pocl";
    const std::string folder = system::rawVariable("POCL_CACHE_DIR").value_or(usual);
    if (!system::isDirectory(folder) || access(folder.c_str(), W_OK | X_OK) != 0) {
        finding.evidence.push_back(text("PoCL cannot write to its cache, {}", folder));
        finding.fixes.push_back(
            text("export POCL_CACHE_DIR=\"${{TMPDIR:-/tmp}}/pocl-{}\"", geteuid()));
    }
}

/// Variables through which a user hides a driver's devices, or must first enable them.
void blameVariables(const Contact& contact, Finding& finding) {
    constexpr std::pair<const char*, const char*> hiders[] = {{"pocl", "POCL_DEVICES"},
                                                              {"nvidia", "CUDA_VISIBLE_DEVICES"},
                                                              {"amdocl", "ROCR_VISIBLE_DEVICES"},
                                                              {"amdocl", "GPU_DEVICE_ORDINAL"}};
    for (const auto& [driver, name] : hiders) {
        if (const auto value = system::rawVariable(name); value && isDriverOf(contact, driver)) {
            finding.evidence.push_back(text("{}={}", name, system::printable(*value)));
            finding.fixes.push_back(text("unset {}", name));
        }
    }
    if (isDriverOf(contact, "pocl")) {
        blamePoclCache(finding);
    }
    if (isDriverOf(contact, "rusticl") && !system::variable("RUSTICL_ENABLE")) {
        finding.evidence.push_back("RUSTICL_ENABLE is not set");
        finding.fixes.push_back("export RUSTICL_ENABLE=radeonsi,iris");
    }
    if (isDriverOf(contact, "nvidia")) {
        finding.fixes.push_back("anyfire why cuda  # NVIDIA's OpenCL fails for the same reasons");
    }
}

Verdict checkDevices(const Facts& facts) {
    Finding finding{.cause = "no-opencl-device"};
    system::Strings names;
    for (const Contact& contact : facts.contacts) {
        if (loadedWithoutDevice(contact)) {
            names.push_back(system::fileNameOf(contact.icd.path));
            finding.evidence.push_back(
                text("{}: {}", contact.icd.path, system::join(contact.refusals, "; ")));
            blameVariables(contact, finding);
        }
    }
    finding.summary = text("no usable device is offered by {}", system::join(names, " or "));
    for (const std::string& fix : runtimeFixes(facts)) {
        finding.fixes.push_back(fix);
    }
    if (finding.fixes.empty()) {
        finding.fixes.emplace_back(facts.hasDevice()
                                       ? "Nothing, unless you expected a device from that driver"
                                       : "Install the OpenCL driver that suits this machine's GPU");
    }
    return names.empty() ? Verdict() : finding;
}

Verdict checkRegistration(const Facts& facts) {
    for (const Contact& contact : facts.contacts) {
        if (contact.icd.source != IcdSource::Unregistered || contact.icd.exposure) {
            continue;
        }
        const std::string folder = systemIcdFolder();
        const std::string& problem = contact.icd.problem;
        return Finding{
            .cause = "icd-not-registered",
            .summary =
                "no .icd file names NVIDIA's OpenCL driver; AnyFire opens it "
                "directly, but other programs may not see the GPU",
            .evidence = {problem.empty() ? text("the driver is {}", contact.icd.path) : problem},
            .fixes = {text("sudo mkdir -p {} && echo {} | sudo tee {}", shellQuote(folder),
                           nvidiaIcdName, shellQuote(folder + "/nvidia.icd"))},
            .blocks = !problem.empty()};
    }
    return std::nullopt;
}

}  // namespace

bool Facts::hasDevice() const {
    return std::any_of(contacts.begin(), contacts.end(),
                       [](const Contact& contact) { return !contact.devices.empty(); });
}

Facts gatherFacts(IcdList list, const afp_open_request& request, const support::Report& report) {
    Facts facts{
        .host = system::hostKind(), .list = std::move(list), .pciGpus = system::findPciGpus()};
    for (const Icd& icd : facts.list.icds) {
        if (!support::isAvoided(request, icd.path)) {
            facts.contacts.push_back(makeContact(icd, report));
        }
    }
    if (std::any_of(facts.contacts.begin(), facts.contacts.end(), loadedWithoutDevice)) {
        facts.nodes = tryNodes();
    }
    return facts;
}

gpu::Findings checkIcds(const Facts& facts) {
    constexpr Verdict (*checks[])(const Facts&) = {
        checkNodeModes, checkNodeCgroup, checkOverride, checkAnyRegistered, checkExposed,
        checkLibraries, checkDevices,    checkSpelling, checkRegistration};
    gpu::Findings findings = gpu::runChecks(checks, facts);
    for (Finding& finding : findings) {
        finding.blocks = finding.blocks && !facts.hasDevice();
    }
    return findings;
}

Verdict checkLoader(const support::Report& report) {
    const char* const component = "ICD loader";
    const std::vector<system::LibraryLocation> loaders = system::findLibrary("libOpenCL.so.1");
    Finding finding{.fixes = {"sudo apt install ocl-icd-libopencl1"}, .blocks = false};
    if (loaders.empty()) {
        finding.cause = "icd-loader-not-found";
        finding.summary =
            "there is no libOpenCL.so.1, which CLBlast and other OpenCL programs need";
        finding.evidence = {"looked on LD_LIBRARY_PATH, in ld.so.cache and the system's folders"};
    } else {
        const std::string& path = loaders.front().path;
        const system::ElfFile elf = system::inspectElf(path, system::ElfDetail::Symbols);
        if (elf.defines("clCreateCommandQueueWithProperties")) {
            report.component(component, path, "");
            return std::nullopt;
        }
        finding.cause = elf.sound() ? "icd-loader-too-old" : "icd-loader-not-found";
        finding.summary = text("{} {}; CLBlast and other OpenCL programs may not load", path,
                               elf.sound() ? "lacks the functions of OpenCL 2.0" : "is damaged");
        finding.evidence = {
            text("it was found through {}", loaders.front().origin),
            elf.sound() ? "it has no clCreateCommandQueueWithProperties" : elf.detail};
        if (loaders.size() > 1) {
            finding.fixes = {
                system::prependCommand("LD_LIBRARY_PATH", system::parentOf(loaders[1].path))};
        }
    }
    report.missingComponent(component, finding.cause);
    return finding;
}

Verdict checkNvidiaCompiler(gpu::Device& device) {
    if (gpu::missingNvidiaJitLibraries().empty()) {
        return std::nullopt;
    }
    try {
        device.compile("__kernel void nothing() {}");
        return std::nullopt;
    } catch (const support::Failure& failure) {
        Finding finding = gpu::nvidiaJitFinding(failure.what(), system::hostKind());
        finding.certainty = AFP_LIKELY;
        return finding;
    }
}

}  // namespace anyfire::opencl
