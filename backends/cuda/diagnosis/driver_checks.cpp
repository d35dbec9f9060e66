#include <unistd.h>
#include <algorithm>
#include <climits>

#include "cuda/diagnosis/checks.hpp"
#include "system/exposure.hpp"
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
    const std::string distribution = system::osRelease("ID");
    if (distribution == "ubuntu") {
        return "sudo ubuntu-drivers install  # then reboot";
    }
    return distribution == "debian" ? "sudo apt install nvidia-driver  # from non-free; then reboot"
                                    : "Install NVIDIA's driver, and reboot";
}

/// As an upgrade or a removal of the driver leaves them.
system::Strings danglingLinks() {
    system::Strings folders = system::libraryPathEntries();
    for (const system::Strings& more :
         {system::systemLibraryFolders(), system::nvidiaDriverFolders()}) {
        folders.insert(folders.end(), more.begin(), more.end());
    }
    system::Strings lines;
    for (const std::string& folder : folders) {
        const std::string link = system::joinPath(system::realPath(folder), system::cudaDriverName);
        char target[PATH_MAX] = {};
        if (readlink(link.c_str(), target, sizeof target - 1) > 0 && !system::exists(link)) {
            system::addOnce(lines, text("{} is a link to {}, which does not exist", link, target));
        }
    }
    return lines;
}

/// A copy that was passed over is a warning if another took its place: other programs still trip.
Finding passedOver(const Facts& facts, const DriverCandidate& bad, Finding finding) {
    finding.blocks = !facts.contact.driver;
    const std::string real = system::realPath(bad.file.path);
    finding.evidence.push_back(text("it was found through {}{}", bad.file.origin,
                                    real == bad.file.path ? "" : ", and is " + real));
    if (facts.contact.driver) {
        finding.evidence.push_back(text("{} is used instead", facts.contact.driver->path));
    }
    return finding;
}

Verdict checkMissing(const Facts& facts) {
    if (hasDriverFile(facts)) {
        return std::nullopt;
    }
    const system::Strings& gpus = facts.hardware.descriptions;
    const bool surelyNoGpu =
        gpus.empty() && facts.hardware.canSeePci && !facts.host.isWsl && !facts.host.isJetson;
    Finding finding{.cause = "driver-not-found",
                    .summary = text("NVIDIA's driver ({}) is not {}{}", system::cudaDriverName,
                                    facts.host.inContainer() ? "in this container" : "installed",
                                    surelyNoGpu ? ", and this machine has no NVIDIA GPU" : ""),
                    .evidence = danglingLinks(),
                    .fixes = {installFix(facts)}};
    if (surelyNoGpu) {
        finding.evidence.push_back("no NVIDIA display or 3D controller is on the PCI bus");
        finding.fixes = {"Use the cpu or opencl backend here; CUDA needs an NVIDIA GPU"};
    }
    finding.evidence.insert(finding.evidence.end(), gpus.begin(), gpus.end());
    finding.evidence.emplace_back(
        "it is not on LD_LIBRARY_PATH, in ld.so.cache, or where containers, WSL, NixOS and Jetson "
        "put it");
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

Verdict checkExposed(const Facts& facts) {
    const DriverCandidate* exposed = facts.driverWith(DriverFlaw::Exposed);
    const auto exposure = exposed ? system::exposureOf({exposed->file.path}) : std::nullopt;
    if (!exposure) {
        return std::nullopt;
    }
    return passedOver(facts, *exposed, gpu::exposureFinding(exposed->file.path, *exposure));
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
    const std::string removal = system::libraryPathRemoval(system::parentOf(file.path));
    if (!removal.empty()) {
        return removal;
    }
    // ldconfig would make the link again if the file behind it stayed.
    const std::string real = system::realPath(file.path);
    const bool both = !file.isStub && system::fileNameOf(real) != system::fileNameOf(file.path);
    return text("sudo rm {}{} && sudo ldconfig", shellQuote(file.path),
                both ? " " + shellQuote(real) : "");
}

gpu::Findings checkDriverFiles(const Facts& facts) {
    // A stub or an empty file comes first, since it would hide even a driver that is then
    // installed.
    constexpr Verdict (*checks[])(const Facts&) = {checkStub,    checkEmpty,   checkMissing,
                                                   checkDamaged, checkExposed, checkWslShadow,
                                                   checkStray};
    return gpu::runChecks(checks, facts);
}

}  // namespace anyfire::cuda
