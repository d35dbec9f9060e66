// What can be wrong in the same way for CUDA and for OpenCL.
#pragma once

#include <optional>
#include <span>

#include "support/report.hpp"
#include "system/device_nodes.hpp"
#include "system/exposure.hpp"
#include "system/host_kind.hpp"

namespace anyfire::gpu {

using Verdict = std::optional<support::Finding>;
using Findings = std::vector<support::Finding>;

/// Each check looks at the facts alone. List them deepest first.
template <class Facts, size_t Count>
Findings runChecks(Verdict (*const (&checks)[Count])(const Facts&), const Facts& facts) {
    Findings findings;
    for (const auto check : checks) {
        if (Verdict verdict = check(facts)) {
            findings.push_back(std::move(*verdict));
        }
    }
    return findings;
}

void append(Findings& findings, Findings more);
void append(Findings& findings, Verdict verdict);

/// Reports them with the blockers first. Throws the first blocker, if there is one.
void reportAll(const support::Report& report, Findings findings);

Verdict checkNodeModes(std::span<const system::DeviceNode> nodes, const system::HostKind& host);
Verdict checkNodeCgroup(std::span<const system::DeviceNode> nodes, const system::HostKind& host);

/// For a driver or a compiler that is not loaded because any user could replace it.
support::Finding exposureFinding(const std::string& file, const system::Exposure& exposure);

/// Makes the device whose number is in `variable` the default, if there is such a device.
Verdict applyDefaultDevice(const char* variable, std::vector<support::DeviceInfo>& devices);

Findings checkKernelCache(afp_open_depth depth);

/// The driver's libraries for finishing a kernel that cannot be found.
system::Strings missingNvidiaJitLibraries();
support::Finding nvidiaJitFinding(const std::string& error, const system::HostKind& host);

/// How to start a container of this kind with NVIDIA's GPUs and driver in it.
std::string containerGpuFix(system::Container container);

}  // namespace anyfire::gpu
