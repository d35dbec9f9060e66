#include <algorithm>

#include "cuda/diagnosis/checks.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace anyfire::cuda {
namespace {

using gpu::Verdict;
using support::Finding;
using system::shellQuote;

bool hasDriverFile(const Facts& facts) {
    return std::any_of(facts.drivers.begin(), facts.drivers.end(), [](const auto& candidate) {
        return candidate.flaw != DriverFlaw::Stub && candidate.flaw != DriverFlaw::Empty;
    });
}

std::string installFix(const Facts& facts) {
    if (facts.host.inContainer()) {
        return gpu::containerGpuFix(facts.host.container);
    }
    if (facts.host.isWsl) {
        return "Install NVIDIA's driver in Windows, not inside WSL, and run: wsl.exe --shutdown";
    }
    return "Install NVIDIA's driver and reboot (Ubuntu: sudo ubuntu-drivers install; Debian: sudo "
           "apt install nvidia-driver)";
}

/// A copy that was passed over is a warning if another took its place: other programs still trip.
Finding passedOver(const Facts& facts, const DriverCandidate& bad, Finding finding) {
    finding.blocks = !facts.contact.driver;
    finding.evidence.push_back(text("it was found through {}, and is {}", bad.file.origin,
                                    system::realPath(bad.file.path)));
    if (facts.contact.driver) {
        finding.evidence.push_back(text("{} is used instead", facts.contact.driver->path));
    }
    return finding;
}

Verdict checkMissing(const Facts& facts) {
    if (hasDriverFile(facts)) {
        return std::nullopt;
    }
    const system::Strings gpus = facts.hardware.describe();
    const bool surelyNoGpu =
        gpus.empty() && facts.hardware.canSeePci && !facts.host.isWsl && !facts.host.isJetson;
    Finding finding{.cause = "driver-not-found",
                    .summary = text("NVIDIA's driver ({}) is not {}{}", system::cudaDriverName,
                                    facts.host.inContainer() ? "in this container" : "installed",
                                    surelyNoGpu ? ", and this machine has no NVIDIA GPU" : ""),
                    .evidence = gpus,
                    .fixes = {installFix(facts)}};
    if (surelyNoGpu) {
        finding.evidence.push_back("no NVIDIA display or 3D controller is on the PCI bus");
        finding.fixes.insert(finding.fixes.begin(),
                             "Use the cpu or opencl backend here; CUDA needs an NVIDIA GPU");
        finding.fixes.back().insert(0, "On a machine that has one: ");
    }
    finding.evidence.push_back(
        text("looked on LD_LIBRARY_PATH, in ld.so.cache, the system's folders, {}",
             system::join(system::nvidiaDriverFolders(), ", ")));
    if (facts.hardware.moduleVersion) {
        finding.evidence.push_back(
            text("the kernel module is loaded, so only the libraries of "
                 "driver {} are missing",
                 *facts.hardware.moduleVersion));
    }
    return finding;
}

Verdict checkStub(const Facts& facts) {
    const DriverCandidate* stub = facts.driverWith(DriverFlaw::Stub);
    if (stub == nullptr) {
        return std::nullopt;
    }
    return passedOver(
        facts, *stub,
        {.cause = "driver-is-stub",
         .summary = text("{} is the toolkit's stub for linking, not a driver", stub->file.path),
         .fixes = {removalFix(stub->file)}});
}

Verdict checkEmpty(const Facts& facts) {
    const DriverCandidate* empty = facts.driverWith(DriverFlaw::Empty);
    if (empty == nullptr) {
        return std::nullopt;
    }
    Finding finding{.cause = "driver-file-empty",
                    .summary = text("{} is an empty file", empty->file.path),
                    .fixes = {text("rm {}", shellQuote(empty->file.path))}};
    if (facts.host.inContainer()) {
        finding.evidence = {
            "an image that is built or committed under NVIDIA's runtime keeps such "
            "empty mount points"};
        finding.fixes.push_back("Rebuild the image under runc");
    }
    return passedOver(facts, *empty, finding);
}

Verdict checkDamaged(const Facts& facts) {
    const DriverCandidate* damaged = facts.driverWith(DriverFlaw::Damaged);
    if (damaged == nullptr) {
        return std::nullopt;
    }
    return passedOver(
        facts, *damaged,
        {.cause = "driver-unloadable",
         .summary = text("{} cannot be loaded: {}", damaged->file.path, damaged->detail),
         .fixes = {damaged->file.origin == "LD_LIBRARY_PATH" ? removalFix(damaged->file)
                                                             : "Reinstall NVIDIA's driver",
                   text("anyfire doctor --library {}", shellQuote(damaged->file.path))}});
}

Verdict checkWslShadow(const Facts& facts) {
    const DriverCandidate* shadow = facts.driverWith(DriverFlaw::NotWsl);
    if (shadow == nullptr) {
        return std::nullopt;
    }
    return passedOver(
        facts, *shadow,
        {.cause = "driver-shadowed-wsl",
         .summary = text("{} is a Linux driver, which hides the one that Windows gives WSL",
                         shadow->file.path),
         .fixes = {shadow->file.origin == "LD_LIBRARY_PATH"
                       ? removalFix(shadow->file)
                       : "sudo apt remove 'libnvidia-compute-*'"}});
}

Verdict checkStray(const Facts& facts) {
    const DriverCandidate* stray = facts.driverWith(DriverFlaw::OtherVersion);
    if (stray == nullptr) {
        return std::nullopt;
    }
    return passedOver(facts, *stray,
                      {.cause = "driver-kernel-mismatch",
                       .summary = text("{} is of driver {}, which is not the kernel module's",
                                       stray->file.path, stray->file.version),
                       .fixes = {removalFix(stray->file)}});
}

}  // namespace

std::string removalFix(const system::CudaDriverFile& file) {
    if (file.origin != "LD_LIBRARY_PATH") {
        return text("sudo rm {} && sudo ldconfig", shellQuote(file.path));
    }
    system::Strings kept = system::libraryPathEntries();
    std::erase_if(kept, [&file](const std::string& entry) {
        return entry.empty() ||
               system::realPath(entry) == system::realPath(system::parentOf(file.path));
    });
    return kept.empty() ? "unset LD_LIBRARY_PATH"
                        : "export LD_LIBRARY_PATH=" + shellQuote(system::join(kept, ":"));
}

gpu::Findings checkDriverFiles(const Facts& facts) {
    // A stub or an empty file comes first, since it would hide even a driver that is then
    // installed.
    constexpr Verdict (*checks[])(const Facts&) = {checkStub,    checkEmpty,     checkMissing,
                                                   checkDamaged, checkWslShadow, checkStray};
    return gpu::runChecks(checks, facts);
}

}  // namespace anyfire::cuda
