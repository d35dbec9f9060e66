#include "system/pci.hpp"

#include <optional>

#include "system/files.hpp"
#include "system/root.hpp"
#include "system/text.hpp"

namespace anyfire::system {
namespace {

std::string busFolder() { return rooted("/sys/bus/pci/devices"); }

std::string attribute(const std::string& device, const char* name) {
    return std::string(trim(readFile(joinPath(device, name)).value_or("")));
}

std::optional<GpuVendor> vendorOf(const std::string& id) {
    if (id == "0x10de") {
        return GpuVendor::Nvidia;
    }
    if (id == "0x1002") {
        return GpuVendor::Amd;
    }
    if (id == "0x8086") {
        return GpuVendor::Intel;
    }
    return std::nullopt;
}

}  // namespace

std::string PciGpu::describe() const {
    constexpr const char* vendorNames[] = {"NVIDIA", "AMD", "Intel"};
    return text("{} GPU {} at PCI {}, {}", vendorNames[static_cast<int>(vendor)], model, address,
                driver.empty() ? "with no kernel driver" : "bound to " + driver);
}

bool canSeePci() { return isDirectory(busFolder()); }

std::vector<PciGpu> findPciGpus() {
    std::vector<PciGpu> gpus;
    for (const std::string& address : listDirectory(busFolder())) {
        const std::string device = joinPath(busFolder(), address);
        const std::string deviceClass = attribute(device, "class");
        // 0x03 is any display or 3D controller. AMD's Instinct cards are 0x12, accelerators.
        const bool isDisplay = deviceClass.starts_with("0x03");
        if (!isDisplay && !deviceClass.starts_with("0x12")) {
            continue;
        }
        const auto vendor = vendorOf(attribute(device, "vendor"));
        if (vendor && (isDisplay || vendor == GpuVendor::Amd)) {
            const std::string driver = joinPath(device, "driver");
            gpus.push_back({*vendor, address, attribute(device, "device"),
                            exists(driver) ? fileNameOf(realPath(driver)) : ""});
        }
    }
    return gpus;
}

}  // namespace anyfire::system
