// The GPUs on the PCI bus, which show whether or not a driver is installed.
#pragma once

#include <string>
#include <vector>

namespace anyfire::system {

enum class GpuVendor { Nvidia, Amd, Intel };

struct PciGpu {
    GpuVendor vendor;
    std::string address;  ///< such as "0000:01:00.0"
    std::string model;    ///< the PCI device id, such as "0x2330"
    std::string driver;   ///< the kernel driver bound to it, if any

    /// "NVIDIA GPU 0x2330 at PCI 0000:01:00.0, bound to nvidia".
    std::string describe() const;
};

/// False in sandboxes that hide the bus, where finding no GPU proves nothing.
bool canSeePci();

/// Leaves out other vendors' display adapters, which do not compute.
std::vector<PciGpu> findPciGpus();

}  // namespace anyfire::system
