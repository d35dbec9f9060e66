// All that the checks know. Gathering it draws no conclusions.
#pragma once

#include "cuda/contact.hpp"
#include "cuda/toolkit_choice.hpp"
#include "system/device_nodes.hpp"
#include "system/pci.hpp"

namespace anyfire::cuda {

/// What the kernel shows of NVIDIA's GPUs.
struct Hardware {
    std::vector<system::PciGpu> pciGpus;
    bool canSeePci = false;
    std::optional<std::string> moduleVersion;
    system::Strings gpuNodes;      ///< /dev/nvidia0 and so on
    system::Strings descriptions;  ///< one for each GPU
};

struct Facts {
    system::HostKind host;
    std::vector<DriverCandidate> drivers;
    Contact contact;
    ToolkitChoice toolkits;
    // These two are gathered only if no GPU answered.
    Hardware hardware;
    std::vector<system::DeviceNode> nodes;

    /// The driver's own error and its path, which begin the evidence for any failed contact.
    system::Strings contactEvidence() const;
    /// The first copy of the driver that has this flaw, or null.
    const DriverCandidate* driverWith(DriverFlaw flaw) const;
};

Facts gatherFacts(std::vector<DriverCandidate> drivers, const support::Report& report);

/// "12.4" for 12040.
std::string cudaVersionText(int version);

}  // namespace anyfire::cuda
