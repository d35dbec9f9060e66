#include "gpu/shared_checks.hpp"

#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "gpu/disk_cache.hpp"
#include "support/failure.hpp"
#include "system/cuda_driver.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/ownership.hpp"
#include "system/text.hpp"

namespace anyfire::gpu {

using support::Finding;
using system::DeviceNode;
using system::shellQuote;

namespace {

bool blocks(const Finding& finding) { return finding.blocks; }

std::string accessFix(const DeviceNode& node, const system::HostKind& host) {
    if (!node.groupMayUse || node.groupId == 0) {
        return text("sudo chmod a+rw {}", shellQuote(node.path));
    }
    if (host.inContainer()) {
        return text("Start the container with --group-add {}", node.groupId);
    }
    return text("sudo usermod -aG {} \"$USER\"  # then log in again", shellQuote(node.group));
}

}  // namespace

void append(Findings& findings, Findings more) {
    findings.insert(findings.end(), more.begin(), more.end());
}

void append(Findings& findings, Verdict verdict) {
    if (verdict) {
        findings.push_back(std::move(*verdict));
    }
}

void reportAll(const support::Report& report, Findings findings) {
    std::stable_partition(findings.begin(), findings.end(), blocks);
    for (const Finding& finding : findings) {
        report.finding(finding);
    }
    if (!findings.empty() && findings.front().blocks) {
        throw support::Failure(AFP_UNAVAILABLE, inOneLine(findings.front()));
    }
}

Verdict checkNodeModes(std::span<const DeviceNode> nodes, const system::HostKind& host) {
    Finding finding{.cause = "device-node-denied",
                    .summary = text("user {} may not open the GPU's device files", geteuid())};
    for (const DeviceNode& node : nodes) {
        if (node.error == EACCES) {
            finding.evidence.push_back(text("{} ({}): {}", node.path,
                                            system::describeOwnership(node.path),
                                            system::errorText(node.error)));
            system::addOnce(finding.fixes, accessFix(node, host));
        }
    }
    return finding.evidence.empty() ? Verdict() : finding;
}

Verdict checkNodeCgroup(std::span<const DeviceNode> nodes, const system::HostKind& host) {
    Finding finding{.cause = "device-cgroup-denied",
                    .summary = "this process's control group forbids the GPU's device files"};
    std::string options;
    for (const DeviceNode& node : nodes) {
        if (node.error == EPERM) {
            finding.evidence.push_back(text("{}: its mode allows it, yet opening it gives: {}",
                                            node.path, system::errorText(node.error)));
            options += " --device " + shellQuote(node.path);
        }
    }
    finding.fixes = {host.inContainer()
                         ? "Recreate the container; these options keep its access when the host's "
                           "systemd reloads:" +
                               options
                         : "Ask the scheduler for a GPU (in Slurm: --gpus=1), or add DeviceAllow= "
                           "to the systemd unit"};
    return finding.evidence.empty() ? Verdict() : finding;
}

Finding exposureFinding(const std::string& file, const system::Exposure& exposure) {
    return {.cause = "plugin-folder-unsafe",
            .summary = text("another user could replace {}, so it is not loaded", file),
            .evidence = {exposure.words},
            .fixes = {exposure.fix}};
}

Verdict applyDefaultDevice(const char* variable, std::vector<support::DeviceInfo>& devices) {
    const auto value = system::variable(variable);
    if (!value || devices.empty()) {
        return std::nullopt;
    }
    const auto count = static_cast<int64_t>(devices.size());
    const int64_t wanted = system::parseInteger(*value).value_or(-1);
    if (wanted >= 0 && wanted < count) {
        for (int64_t index = 0; index < count; ++index) {
            devices[index].isDefault = index == wanted;
        }
        return std::nullopt;
    }
    Finding finding{.cause = "device-selection-invalid",
                    .summary = text("{}={} names no device, and is ignored", variable,
                                    system::printable(*value)),
                    .fixes = {text("export {}=0", variable)},
                    .blocks = false};
    for (int64_t index = 0; index < count; ++index) {
        finding.evidence.push_back(text("device {} is {}", index, devices[index].name));
    }
    return finding;
}

// The front reports a folder that cannot be written, as it knows which one the program set.
Findings checkKernelCache(afp_open_depth depth) {
    if (depth != AFP_OPEN_THOROUGH) {
        return {};
    }
    const system::CacheDirectory folder = system::kernelCacheDirectory();
    const system::Strings damaged = DiskCache(folder.path).damagedEntries();
    if (damaged.empty()) {
        return {};
    }
    return {{.cause = "cache-corrupt",
             .summary = "The kernel cache has damaged entries",
             .evidence = {text("kernel cache: {} (from {})", system::printable(folder.path),
                               folder.origin),
                          text("entries that fail their check: {}, such as {}", damaged.size(),
                               system::printable(damaged.front()))},
             .fixes =
                 {"None is needed: a damaged entry is compiled again and replaced when it is used"},
             .blocks = false}};
}

system::Strings missingNvidiaJitLibraries() {
    system::Strings missing;
    for (const char* name : {"libnvidia-ptxjitcompiler.so.1", "libnvidia-nvvm.so.4"}) {
        if (system::findLibrary(name).empty()) {
            missing.emplace_back(name);
        }
    }
    return missing;
}

Finding nvidiaJitFinding(const std::string& error, const system::HostKind& host) {
    Finding finding{.cause = "driver-jit-not-found",
                    .summary = "NVIDIA's driver cannot find its own compiler",
                    .evidence = {error}};
    for (const std::string& name : missingNvidiaJitLibraries()) {
        finding.evidence.push_back(text("{} is not on the library search path", name));
        for (const system::LibraryLocation& copy : system::findNvidiaLibrary(name)) {
            system::addOnce(finding.fixes,
                            system::prependCommand("LD_LIBRARY_PATH", system::parentOf(copy.path)));
        }
    }
    finding.fixes.push_back(host.inContainer()
                                ? "Mount all of the host driver's libnvidia-* libraries into the "
                                  "container, or update the container runtime"
                                : "Reinstall the NVIDIA driver with all of its libraries");
    return finding;
}

std::string containerGpuFix(system::Container container) {
    switch (container) {
        case system::Container::Podman:
            return "Start the container with --device nvidia.com/gpu=all";
        case system::Container::Apptainer: return "Start the container with --nv";
        case system::Container::Kubernetes:
            return "Give the pod a GPU with resources.limits nvidia.com/gpu: 1";
        default:
            return "Start the container with --gpus all (the host needs the NVIDIA Container "
                   "Toolkit)";
    }
}

}  // namespace anyfire::gpu
