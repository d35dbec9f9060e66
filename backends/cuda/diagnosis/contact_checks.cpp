// An error code is not a cause: cuInit gives the same few for many faults. So each check here needs
// evidence of its own, and what none of them explains is reported as unknown.
#include <algorithm>
#include <cerrno>

#include "cuda/diagnosis/checks.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/root.hpp"
#include "system/text.hpp"

namespace anyfire::cuda {
namespace {

using gpu::Verdict;
using support::Finding;
using system::DeviceNode;

/// WSL and Jetson reach their GPUs without the nvidia module or the PCI bus.
bool usesKernelModule(const Facts& facts) { return !facts.host.isWsl && !facts.host.isJetson; }

bool moduleIsLoaded(const Facts& facts) {
    return facts.hardware.moduleVersion ||
           std::any_of(facts.nodes.begin(), facts.nodes.end(), [](const DeviceNode& node) {
               return node.error == 0 || node.error == EACCES || node.error == EPERM;
           });
}

bool versionsDiffer(const Facts& facts) {
    const std::string& library = facts.contact.driver->version;
    return !library.empty() && facts.hardware.moduleVersion &&
           library != *facts.hardware.moduleVersion;
}

/// The errors that the driver gives when it cannot reach a GPU, for whatever reason.
bool isUnreachable(const Facts& facts) {
    const CUresult result = facts.contact.result;
    return result == CUDA_ERROR_NO_DEVICE || result == CUDA_ERROR_UNKNOWN ||
           result == CUDA_ERROR_NOT_INITIALIZED || result == CUDA_ERROR_OPERATING_SYSTEM ||
           result == CUDA_ERROR_NOT_PERMITTED;
}

afp_certainty confirmedIf(bool condition) { return condition ? AFP_CONFIRMED : AFP_LIKELY; }

/// The front sees only the forks that come after it has started the driver itself.
Verdict checkInheritedDriver(const Facts& facts) {
    if (facts.contact.result != CUDA_ERROR_NOT_INITIALIZED || !facts.contact.wasLoaded) {
        return std::nullopt;
    }
    return Finding{
        .cause = "forked-after-init",
        .summary = "this process was forked after another library had started the CUDA driver",
        .evidence = {"the driver was loaded before AnyFire came to it"},
        .fixes = {"Fork before the first use of CUDA, or start workers afresh (in Python: "
                  "multiprocessing.set_start_method('spawn'))"},
        .certainty = AFP_LIKELY};
}

Verdict checkNoGpu(const Facts& facts) {
    if (facts.contact.result != CUDA_ERROR_NO_DEVICE || !usesKernelModule(facts) ||
        !facts.hardware.descriptions.empty() || moduleIsLoaded(facts)) {
        return std::nullopt;
    }
    const bool seen = facts.hardware.canSeePci;
    return Finding{.cause = "no-device",
                   .summary = "this machine has no NVIDIA GPU",
                   .evidence = {seen ? "no NVIDIA display or 3D controller is on the PCI bus"
                                     : "the PCI bus cannot be seen, and /dev has no NVIDIA files"},
                   .fixes = {"Use the cpu or opencl backend here; CUDA needs an NVIDIA GPU"},
                   .certainty = confirmedIf(seen)};
}

Verdict checkKernelModule(const Facts& facts) {
    if (!usesKernelModule(facts) || facts.hardware.pciGpus.empty() || moduleIsLoaded(facts)) {
        return std::nullopt;
    }
    const std::string& bound = facts.hardware.pciGpus.front().driver;
    if (bound == "nvidia") {
        return std::nullopt;
    }
    Finding finding{.cause = "kernel-module-not-loaded",
                    .summary = "the nvidia kernel module is not loaded",
                    .evidence = facts.hardware.descriptions,
                    .fixes = {"sudo modprobe nvidia",
                              "sudo dkms autoinstall  # if it was not built for this kernel"}};
    finding.evidence.push_back("there is no /proc/driver/nvidia/version");
    if (bound == "nouveau") {
        finding.summary += ": nouveau holds the GPU";
        finding.fixes = {
            "echo 'blacklist nouveau' | sudo tee /etc/modprobe.d/no-nouveau.conf && "
            "sudo update-initramfs -u  # then reboot"};
    } else if (!bound.empty()) {
        finding.summary += text(": {} holds the GPU", bound);
        finding.fixes.insert(finding.fixes.begin(),
                             text("echo {} | sudo tee /sys/bus/pci/drivers/{}/unbind  # if no "
                                  "virtual machine uses it",
                                  system::shellQuote(facts.hardware.pciGpus.front().address),
                                  system::shellQuote(bound)));
    }
    if (system::hasSecureBoot()) {
        finding.evidence.push_back("Secure Boot is on, so the kernel refuses unsigned modules");
        finding.fixes.push_back("sudo mokutil --import /var/lib/dkms/mok.pub  # then reboot");
    }
    if (facts.host.inContainer()) {
        finding.summary += " (fix this on the container's host)";
    }
    return finding;
}

Verdict checkVersionsAgree(const Facts& facts) {
    const CUresult result = facts.contact.result;
    const system::CudaDriverFile& driver = *facts.contact.driver;
    const bool saysSo = result == CUDA_ERROR_SYSTEM_DRIVER_MISMATCH ||
                        (result == CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE && !driver.isCompat);
    if (!saysSo && (driver.isCompat || !versionsDiffer(facts) || !usesKernelModule(facts))) {
        return std::nullopt;
    }
    const auto orUnknown = [](const std::string& version) {
        return version.empty() ? "of unknown version" : version;
    };
    Finding finding{
        .cause = "driver-kernel-mismatch",
        .summary =
            text("the driver's library ({}) does not match its kernel module ({})",
                 orUnknown(driver.version), orUnknown(facts.hardware.moduleVersion.value_or(""))),
        .fixes = {facts.host.inContainer()
                      ? "Remove the driver from the image, so that the host's is used"
                      : "sudo reboot  # loads the module of a driver that was upgraded"},
        .certainty = confirmedIf(saysSo)};
    if (driver.origin == "LD_LIBRARY_PATH" || driver.isCompat) {
        finding.fixes.insert(finding.fixes.begin(), removalFix(driver));
    }
    return finding;
}

Verdict checkCompat(const Facts& facts) {
    if (facts.contact.result != CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE ||
        !facts.contact.driver->isCompat) {
        return std::nullopt;
    }
    return Finding{.cause = "driver-compat-unsupported",
                   .summary =
                       "the toolkit's forward-compatibility driver is in use, and it does "
                       "not support this GPU",
                   .fixes = {removalFix(*facts.contact.driver), "Or upgrade the host's driver"}};
}

Verdict checkNodesExist(const Facts& facts) {
    const bool boundToNvidia =
        !facts.hardware.pciGpus.empty() && facts.hardware.pciGpus.front().driver == "nvidia";
    if (!isUnreachable(facts) || !(moduleIsLoaded(facts) || boundToNvidia || facts.host.isWsl)) {
        return std::nullopt;
    }
    system::Strings missing;
    for (const DeviceNode& node : facts.nodes) {
        if (node.error == ENOENT) {
            missing.push_back(node.path);
        }
    }
    if (missing.empty()) {
        return std::nullopt;
    }
    const std::string hostFix = facts.host.isWsl
                                    ? "Update the driver in Windows, and run: wsl.exe --update"
                                    : "sudo nvidia-modprobe -c 0 -u";
    return Finding{
        .cause = "device-node-missing",
        .summary = text("the driver needs device files that do not exist: {}",
                        system::join(missing, ", ")),
        .fixes = {facts.host.inContainer() ? gpu::containerGpuFix(facts.host.container) : hostFix}};
}

/// One GPU that is closed to us is normal where a scheduler shares out several.
bool anyGpuOpens(const Facts& facts) {
    return facts.nodes.size() > 2 &&
           std::any_of(facts.nodes.begin() + 2, facts.nodes.end(),
                       [](const DeviceNode& node) { return node.error == 0; });
}

std::span<const DeviceNode> neededNodes(const Facts& facts) {
    return std::span(facts.nodes).first(anyGpuOpens(facts) ? 2 : facts.nodes.size());
}

Verdict checkNodeModes(const Facts& facts) {
    return gpu::checkNodeModes(neededNodes(facts), facts.host);
}

Verdict checkNodeCgroup(const Facts& facts) {
    return gpu::checkNodeCgroup(neededNodes(facts), facts.host);
}

Verdict checkFabricManager(const Facts& facts) {
    if (facts.contact.result != CUDA_ERROR_SYSTEM_NOT_READY) {
        return std::nullopt;
    }
    const size_t switches = system::numberedNodes("/dev", "nvidia-nvswitch").size();
    return Finding{.cause = "fabric-manager-not-ready",
                   .summary = "the GPUs wait for NVIDIA's fabric manager",
                   .evidence = {text("/dev shows {} NVSwitch devices", switches)},
                   .fixes = {"sudo systemctl start nvidia-fabricmanager  # its version must be the "
                             "driver's"},
                   .certainty = confirmedIf(switches != 0)};
}

/// The driver reads the list up to its first entry that names no GPU.
Verdict checkVisibleDevices(const Facts& facts) {
    const auto value = system::rawVariable("CUDA_VISIBLE_DEVICES");
    const CUresult result = facts.contact.result;
    if (!value || (result != CUDA_ERROR_NO_DEVICE && result != CUDA_ERROR_INVALID_DEVICE)) {
        return std::nullopt;
    }
    const std::string first(system::trim(system::split(*value, ",").front()));
    const bool isUuid = first.starts_with("GPU-") || first.starts_with("MIG-");
    const bool isNumber =
        !first.empty() && first.find_first_not_of("0123456789") == std::string::npos;
    const system::Strings& gpus = facts.hardware.descriptions;
    const size_t count =
        facts.hardware.gpuNodes.empty() ? gpus.size() : facts.hardware.gpuNodes.size();
    const auto index = static_cast<size_t>(system::parseInteger(first).value_or(INT64_MAX));
    if (isNumber && index < std::max<size_t>(count, 1) && result == CUDA_ERROR_NO_DEVICE) {
        return std::nullopt;
    }
    Finding finding{.cause = "devices-hidden",
                    .summary = text("CUDA_VISIBLE_DEVICES={} hides every GPU",
                                    system::shellQuote(system::printable(*value))),
                    .evidence = gpus,
                    .fixes = {"unset CUDA_VISIBLE_DEVICES",
                              "Under a scheduler, ask it for a GPU instead (in Slurm: --gpus=1)"},
                    .certainty = confirmedIf(!isUuid && result == CUDA_ERROR_NO_DEVICE &&
                                             (!isNumber || count != 0))};
    // Settings files such as docker's --env-file keep the quotes that a shell would remove.
    if (const std::string_view meant = system::unquote(*value);
        !meant.empty() && meant != system::trim(*value)) {
        finding.summary += ": the driver takes its quotes as part of it";
        finding.fixes.insert(finding.fixes.begin(),
                             "export CUDA_VISIBLE_DEVICES=" + system::shellQuote(meant));
    }
    return finding;
}

Finding byElimination(const Facts& facts) {
    system::Strings seen = facts.hardware.descriptions;
    bool allOpen = true;
    for (const DeviceNode& node : facts.nodes) {
        seen.push_back(
            text("{}: {}", node.path, node.error == 0 ? "opens" : system::errorText(node.error)));
        allOpen = allOpen && node.error == 0;
    }
    if (facts.contact.result == CUDA_ERROR_UNKNOWN && allOpen && facts.hardware.moduleVersion &&
        usesKernelModule(facts)) {
        return {.cause = "uvm-stale",
                .summary = "the nvidia_uvm module is stuck, as happens after a suspend",
                .evidence = seen,
                .fixes = {"sudo rmmod nvidia_uvm && sudo modprobe nvidia_uvm  # once no program "
                          "uses the GPU"},
                .certainty = AFP_LIKELY};
    }
    return {
        .cause = "unknown",
        .summary = text("the driver does not start: {}", facts.contact.error),
        .evidence = seen,
        .fixes = {"nvidia-smi; sudo dmesg | grep -E 'NVRM|Xid'  # for the driver's own account"},
        .certainty = AFP_UNKNOWN};
}

}  // namespace

gpu::Findings checkContact(const Facts& facts) {
    if (!facts.contact.failed()) {
        return {};
    }
    constexpr Verdict (*checks[])(const Facts&) = {
        checkInheritedDriver, checkNoGpu,         checkKernelModule, checkVersionsAgree,
        checkCompat,          checkNodesExist,    checkNodeModes,    checkNodeCgroup,
        checkFabricManager,   checkVisibleDevices};
    gpu::Findings findings = gpu::runChecks(checks, facts);
    if (findings.empty()) {
        findings.push_back(byElimination(facts));
    }
    const system::Strings common = facts.contactEvidence();
    for (Finding& finding : findings) {
        finding.evidence.insert(finding.evidence.begin(), common.begin(), common.end());
    }
    return findings;
}

}  // namespace anyfire::cuda
