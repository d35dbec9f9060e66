// Why OpenCL has no device, or fewer than the machine could give it.
#pragma once

#include "gpu/device.hpp"
#include "gpu/shared_checks.hpp"
#include "opencl/contact.hpp"
#include "system/pci.hpp"

namespace anyfire::opencl {

inline constexpr cl_uint nvidiaVendorId = 0x10de;

struct Facts {
    system::HostKind host;
    IcdList list;
    std::vector<Contact> contacts;
    std::vector<system::PciGpu> pciGpus;
    std::vector<system::DeviceNode> nodes;  ///< tried only if an ICD gave no device

    bool hasDevice() const;
};

Facts gatherFacts(IcdList list, const afp_open_request& request, const support::Report& report);

/// Deepest first. They are warnings while any device works.
gpu::Findings checkIcds(const Facts& facts);

/// Reports the ICD loader, which CLBlast and the user's own OpenCL code call through.
gpu::Verdict checkLoader(const support::Report& report);

/// Tries a kernel on one of NVIDIA's devices if the driver's compiler seems to be missing.
gpu::Verdict checkNvidiaCompiler(gpu::Device& device);

}  // namespace anyfire::opencl
