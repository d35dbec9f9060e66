#include <unistd.h>
#include <algorithm>

#include "cuda/diagnosis/checks.hpp"
#include "cuda/toolkit_libraries.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/process.hpp"
#include "system/text.hpp"

namespace anyfire::cuda {
namespace {

using gpu::Verdict;
using support::Finding;
using system::CudaInstall;
using system::CudaLibrary;
using system::shellQuote;

/// CUDA 13 compiles for nothing below this, and CUDA 12 for nothing below 5.0.
constexpr int leastCapabilityOfCuda13 = 75;
constexpr int leastCapabilityOfCuda12 = 50;

system::Strings rejections(const Facts& facts) {
    system::Strings lines;
    for (const ToolkitCandidate& candidate : facts.toolkits.others) {
        lines.push_back(candidate.describe());
    }
    return lines;
}

/// The major release to advise installing.
int suitableMajor(const Facts& facts) {
    for (const Gpu& gpu : facts.contact.gpus) {
        if (gpu.capability < leastCapabilityOfCuda13) {
            return 12;
        }
    }
    return cudaMajorOf(facts.contact) >= 13 ? 13 : 12;
}

std::string upgradeFix(int cudaMajor) {
    const std::string least = system::leastDriverFor(cudaMajor);
    return least.empty() ? text("Upgrade NVIDIA's driver to one for CUDA {}", cudaMajor)
                         : text("Upgrade NVIDIA's driver to {} or later", least);
}

Verdict checkDriverAge(const Facts& facts) {
    const int driverMajor = cudaMajorOf(facts.contact);
    const ToolkitCandidate* newer = facts.toolkits.withFlaw(ToolkitFlaw::NewerThanDriver);
    const bool runsNoToolkit = driverMajor != 0 && driverMajor < oldestSupportedCuda;
    if (facts.toolkits.chosen || (newer == nullptr && !runsNoToolkit)) {
        return std::nullopt;
    }
    const int wanted = newer != nullptr ? newer->install.major : oldestSupportedCuda;
    const std::string ceiling = facts.contact.cudaVersion != 0
                                    ? cudaVersionText(facts.contact.cudaVersion)
                                    : text("{}", driverMajor);
    Finding finding{
        .cause = "driver-too-old",
        .summary = text("the driver runs only up to CUDA {}, and {} CUDA {}", ceiling,
                        newer != nullptr ? "the toolkit here is" : "AnyFire needs", wanted),
        .evidence = rejections(facts),
        .fixes = {upgradeFix(wanted)}};
    finding.evidence.push_back(
        text("the driver's version is {}", system::installedDriverVersion().value_or("not known")));
    if (!runsNoToolkit) {
        finding.fixes.insert(finding.fixes.begin(), nvrtcInstallFix(driverMajor));
    }
    return finding;
}

Verdict checkBuiltins(const Facts& facts) {
    const ToolkitCandidate* broken = facts.toolkits.withFlaw(ToolkitFlaw::NoBuiltins);
    if (facts.toolkits.chosen || broken == nullptr) {
        return std::nullopt;
    }
    return builtinsFinding(broken->install, broken->reason);
}

Verdict checkExposed(const Facts& facts) {
    const ToolkitCandidate* exposed = facts.toolkits.withFlaw(ToolkitFlaw::Untrusted);
    if (exposed == nullptr) {
        return std::nullopt;
    }
    const std::string nvrtc = exposed->install.find(CudaLibrary::Nvrtc);
    const auto exposure = system::exposureOf({nvrtc, exposed->install.nvrtcBuiltins});
    if (!exposure) {
        return std::nullopt;
    }
    Finding finding = gpu::exposureFinding(nvrtc, *exposure);
    finding.blocks = !facts.toolkits.chosen;
    return finding;
}

std::string repairFix(const CudaInstall& install) {
    for (const std::string& file : {install.find(CudaLibrary::Nvrtc), install.nvrtcBuiltins}) {
        if (access(file.c_str(), R_OK) != 0 && errno == EACCES) {
            return "sudo chmod a+r " + shellQuote(file);
        }
    }
    return installFix(install, {CudaLibrary::Nvrtc}, true);
}

Verdict checkNvrtcExists(const Facts& facts) {
    const ToolkitChoice& toolkits = facts.toolkits;
    // These have checks of their own.
    if (toolkits.chosen || toolkits.withFlaw(ToolkitFlaw::NewerThanDriver) ||
        toolkits.withFlaw(ToolkitFlaw::Untrusted) || toolkits.withFlaw(ToolkitFlaw::NoBuiltins) ||
        toolkits.withFlaw(ToolkitFlaw::GpusTooOld)) {
        return std::nullopt;
    }
    const int major = suitableMajor(facts);
    Finding finding{.cause = "nvrtc-not-found",
                    .summary = text("NVRTC ({}), which compiles CUDA's kernels, was not found",
                                    system::sonameOf(CudaLibrary::Nvrtc, major)),
                    .evidence = rejections(facts),
                    .fixes = {nvrtcInstallFix(major),
                              "Or, if a toolkit lies elsewhere, set CUDA_PATH to its top folder"}};
    if (const ToolkitCandidate* damaged = toolkits.withFlaw(ToolkitFlaw::Damaged)) {
        finding.summary = text("the NVRTC in {} cannot be loaded", damaged->install.root);
        finding.fixes = {repairFix(damaged->install)};
    } else {
        finding.evidence.push_back(
            text("there is no toolkit in {}", system::join(toolkits.emptyPlaces, ", ")));
    }
    return finding;
}

Verdict checkGpusTooOld(const Facts& facts) {
    const ToolkitChoice& toolkits = facts.toolkits;
    const ToolkitCandidate* compiler =
        toolkits.chosen ? &*toolkits.chosen : toolkits.withFlaw(ToolkitFlaw::GpusTooOld);
    for (size_t index = 0; compiler != nullptr && index < compiler->targets.size(); ++index) {
        if (compiler->targets[index]) {
            continue;
        }
        const Gpu& gpu = facts.contact.gpus[index];
        return Finding{
            .cause = "device-too-old",
            .summary = text("{} (compute capability {}) is too old for CUDA {}", gpu.info.name,
                            gpu.info.compute, compiler->install.version()),
            .evidence = {compiler->describe()},
            .fixes = {gpu.capability >= leastCapabilityOfCuda12 ? nvrtcInstallFix(12)
                                                                : "export ANYFIRE_BACKEND=opencl"},
            .blocks = !toolkits.chosen};
    }
    return std::nullopt;
}

Verdict checkGpusTooNew(const Facts& facts) {
    const auto& chosen = facts.toolkits.chosen;
    for (size_t index = 0; chosen && index < chosen->targets.size(); ++index) {
        if (!chosen->targets[index] || !chosen->targets[index]->isPortable) {
            continue;
        }
        const Gpu& gpu = facts.contact.gpus[index];
        return Finding{.cause = "device-too-new",
                       .summary = text("{} (compute capability {}) is newer than CUDA {}, so the "
                                       "driver must finish each kernel, which is slower",
                                       gpu.info.name, gpu.info.compute, chosen->install.version()),
                       .evidence = {chosen->describe()},
                       .fixes = {nvrtcInstallFix(suitableMajor(facts))},
                       .blocks = false};
    }
    return std::nullopt;
}

std::optional<std::string> problemWithVariable(const char* name, const ToolkitChoice& toolkits) {
    const auto value = system::pathVariable(name);
    if (!value) {
        return std::nullopt;
    }
    const std::string shown = text("{}={}", name, system::printable(*value));
    const std::string path = system::absolutePath(*value);
    const std::string root = system::cudaRootOf(path);
    const std::vector<CudaInstall> installs = system::cudaInstallsAt(root);
    if (!system::exists(path)) {
        return shown + " does not exist";
    }
    if (installs.empty()) {
        return shown + " holds no CUDA libraries";
    }
    if (root != path) {
        return shown + " is not the toolkit's top folder";
    }
    const auto isChosen = [&](const CudaInstall& install) {
        return toolkits.chosen->install.holds(install.find(CudaLibrary::Nvrtc));
    };
    if (toolkits.chosen && std::none_of(installs.begin(), installs.end(), isChosen)) {
        return text("{} is CUDA {}, but {} is used", shown, installs.front().version(),
                    toolkits.chosen->describe());
    }
    return std::nullopt;
}

Verdict checkVariables(const Facts& facts) {
    Finding finding{.cause = "toolkit-env-wrong", .evidence = rejections(facts), .blocks = false};
    system::Strings problems;
    for (const char* name : system::cudaRootVariables) {
        if (const auto problem = problemWithVariable(name, facts.toolkits)) {
            problems.push_back(*problem);
            finding.fixes.push_back(
                facts.toolkits.chosen
                    ? text("export {}={}", name, shellQuote(facts.toolkits.chosen->install.root))
                    : text("unset {}", name));
        }
    }
    finding.summary = system::join(problems, "; ");
    finding.evidence.insert(finding.evidence.begin(), problems.begin(), problems.end());
    return problems.empty() ? Verdict() : finding;
}

/// We load by full path, but other programs here get whatever the search paths give them.
Verdict checkSearchPathsAgree(const Facts& facts) {
    if (!facts.toolkits.chosen) {
        return std::nullopt;
    }
    const CudaInstall& chosen = facts.toolkits.chosen->install;
    Finding finding{.cause = "toolkit-mixed",
                    .summary = text("the search paths lead to another toolkit than CUDA {} in {}, "
                                    "which AnyFire uses; other programs may mix the two",
                                    chosen.version(), chosen.root),
                    .blocks = false};
    const auto compilers = system::findLibrariesStartingWith("libnvrtc.so.");
    const bool librariesAgree = !compilers.empty() && chosen.holds(compilers.front().path);
    const bool nvccAgrees = system::realPath(system::findProgram("nvcc")) ==
                            system::realPath(chosen.root + "/bin/nvcc");
    for (const ToolkitCandidate& other : facts.toolkits.others) {
        const std::string& origin = other.install.origin;
        const std::string nvrtc = chosen.find(CudaLibrary::Nvrtc);
        if (origin == "LD_LIBRARY_PATH" && !librariesAgree) {
            system::addOnce(finding.fixes, system::prependCommand(origin, system::parentOf(nvrtc)));
        } else if (origin == "the nvcc on PATH" && !nvccAgrees &&
                   system::exists(chosen.root + "/bin/nvcc")) {
            system::addOnce(finding.fixes, system::prependCommand("PATH", chosen.root + "/bin"));
        } else {
            continue;
        }
        finding.evidence.push_back(other.describe());
    }
    return finding.evidence.empty() ? Verdict() : finding;
}

Verdict checkMappedLibraries(const Facts& facts) {
    if (!facts.toolkits.chosen) {
        return std::nullopt;
    }
    const CudaInstall& chosen = facts.toolkits.chosen->install;
    const CudaInstall& math = mathInstallOf(facts.toolkits);
    if (&math == &chosen) {
        return std::nullopt;
    }
    return Finding{.cause = "toolkit-mixed",
                   .summary = text("this program has loaded maths libraries from {}, so those are "
                                   "used, beside the compiler from {}",
                                   math.root, chosen.root),
                   .evidence = rejections(facts),
                   .fixes = {text("export CUDA_PATH={}", shellQuote(math.root))},
                   .blocks = false};
}

}  // namespace

std::string nvrtcInstallFix(int cudaMajor) {
    // From CUDA 13 on, all releases have one name.
    return text("pip install --upgrade '{}=={}.*'",
                system::pipPackageOf(CudaLibrary::Nvrtc, cudaMajor), cudaMajor);
}

Finding builtinsFinding(const CudaInstall& install, const std::string& error) {
    return {.cause = "nvrtc-builtins-not-found",
            .summary = text("{} lacks the libnvrtc-builtins of its own version",
                            install.find(CudaLibrary::Nvrtc)),
            .evidence = {error},
            .fixes = {installFix(install, {CudaLibrary::Nvrtc}, true)}};
}

gpu::Findings checkToolkits(const Facts& facts) {
    constexpr Verdict (*checks[])(const Facts&) = {
        checkDriverAge,  checkGpusTooOld, checkExposed,          checkNvrtcExists,    checkBuiltins,
        checkGpusTooNew, checkVariables,  checkSearchPathsAgree, checkMappedLibraries};
    return gpu::runChecks(checks, facts);
}

}  // namespace anyfire::cuda
