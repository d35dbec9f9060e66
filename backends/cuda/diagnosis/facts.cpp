#include "cuda/diagnosis/facts.hpp"

#include "system/root.hpp"
#include "system/text.hpp"

namespace anyfire::cuda {
namespace {

std::vector<system::DeviceNode> tryNodes(const system::HostKind& host, const Hardware& hardware) {
    system::Strings paths;
    if (host.isWsl) {
        paths = {system::rooted("/dev/dxg")};
    } else if (host.isJetson) {
        paths = {system::rooted("/dev/nvmap")};
    } else {
        paths = {system::rooted("/dev/nvidiactl"), system::rooted("/dev/nvidia-uvm")};
        paths.insert(paths.end(), hardware.gpuNodes.begin(), hardware.gpuNodes.end());
        if (hardware.gpuNodes.empty()) {
            paths.push_back(system::rooted("/dev/nvidia0"));
        }
    }
    std::vector<system::DeviceNode> nodes;
    for (const std::string& path : paths) {
        nodes.push_back(system::tryDeviceNode(path));
    }
    return nodes;
}

Hardware findHardware() {
    Hardware hardware{.pciGpus = system::findPciGpus(),
                      .canSeePci = system::canSeePci(),
                      .moduleVersion = system::nvidiaModuleVersion(),
                      .gpuNodes = system::numberedNodes("/dev", "nvidia"),
                      .descriptions = system::describeNvidiaGpus()};
    std::erase_if(hardware.pciGpus, [](const system::PciGpu& gpu) {
        return gpu.vendor != system::GpuVendor::Nvidia;
    });
    return hardware;
}

}  // namespace

system::Strings Facts::contactEvidence() const {
    return {contact.error,
            text("the driver is {} ({})", contact.driver->path, contact.driver->origin)};
}

const DriverCandidate* Facts::driverWith(DriverFlaw flaw) const {
    for (const DriverCandidate& candidate : drivers) {
        if (candidate.flaw == flaw) {
            return &candidate;
        }
        if (candidate.flaw == DriverFlaw::None) {
            break;  // those after the one in use harm nobody
        }
    }
    return nullptr;
}

Facts gatherFacts(std::vector<DriverCandidate> drivers, const support::Report& report) {
    Facts facts{.host = system::hostKind(), .drivers = std::move(drivers)};
    facts.contact = makeContact(facts.drivers, report);
    if (facts.contact.gpus.empty()) {
        facts.hardware = findHardware();
    }
    if (facts.contact.failed()) {
        report.step("opening NVIDIA's device files");
        facts.nodes = tryNodes(facts.host, facts.hardware);
    }
    facts.toolkits = chooseToolkit(facts.contact, report);
    return facts;
}

std::string cudaVersionText(int version) {
    return text("{}.{}", version / 1000, version % 1000 / 10);
}

}  // namespace anyfire::cuda
