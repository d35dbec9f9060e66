#include "cuda/toolkit_choice.hpp"

#include <algorithm>
#include <tuple>

#include "support/failure.hpp"
#include "system/exposure.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace anyfire::cuda {
namespace {

using system::CudaInstall;
using system::CudaLibrary;

/// Architectures that this release is known to have, which spares us loading NVRTC to ask.
std::vector<int> knownArchitectures(const CudaInstall& install) {
    std::vector<int> known;
    if (install.major == 12) {
        known = {50, 52, 53, 60, 61, 62, 70, 72, 75, 80, 86, 87, 89, 90};
        if (install.minor >= 8) {
            known.insert(known.end(), {100, 120});
        }
    } else if (install.major == 13) {
        known = {75, 80, 86, 87, 89, 90, 100, 103, 110, 120, 121};
    }
    return known;
}

std::optional<Target> targetFor(const Gpu& gpu, const std::vector<int>& architectures) {
    const auto above = std::upper_bound(architectures.begin(), architectures.end(), gpu.capability);
    if (above == architectures.begin()) {
        return std::nullopt;
    }
    const int nearest = *(above - 1);
    if (nearest == gpu.capability || nearest / 10 != gpu.capability / 10) {
        return Target{.architecture = nearest, .isPortable = nearest != gpu.capability};
    }
    // A CUBIN also runs on the later minor versions of its own major one, unless it is a Jetson's,
    // as the nearest may be: CUDA 12.8 has 10.0 and 10.1, but not 10.3.
    const auto first = std::lower_bound(architectures.begin(), above, gpu.capability / 10 * 10);
    return Target{.architecture = *first};
}

ToolkitCandidate judgeFiles(const CudaInstall& install, int driverMajor) {
    const std::string nvrtc = install.find(CudaLibrary::Nvrtc);
    if (install.major < oldestSupportedCuda) {
        return {install, ToolkitFlaw::TooOld, text("older than CUDA {}", oldestSupportedCuda)};
    }
    if (nvrtc.empty()) {
        return {install, ToolkitFlaw::NoNvrtc,
                text("it has no {}", system::sonameOf(CudaLibrary::Nvrtc, install.major))};
    }
    if (driverMajor != 0 && install.major > driverMajor) {
        return {install, ToolkitFlaw::NewerThanDriver,
                text("the driver runs only up to CUDA {}", driverMajor)};
    }
    if (const auto exposure = system::addedExposureOf({nvrtc, install.nvrtcBuiltins})) {
        return {install, ToolkitFlaw::Untrusted, exposure->words};
    }
    for (const std::string& file : {nvrtc, install.nvrtcBuiltins}) {
        if (const system::ElfFile elf = system::inspectElf(file); !file.empty() && !elf.sound()) {
            return {install, ToolkitFlaw::Damaged, text("{}: {}", file, elf.detail)};
        }
    }
    return {install};
}

void findTargets(ToolkitCandidate& candidate, const std::vector<Gpu>& gpus,
                 const support::Report& report) {
    const CudaInstall& install = candidate.install;
    std::vector<int> architectures = knownArchitectures(install);
    const auto isKnown = [&](const Gpu& gpu) {
        return std::binary_search(architectures.begin(), architectures.end(), gpu.capability);
    };
    if (install.nvrtcBuiltins.empty() || !std::all_of(gpus.begin(), gpus.end(), isKnown)) {
        report.step(text("loading {}", install.find(CudaLibrary::Nvrtc)), "kernel-compile-failed");
        architectures = askArchitectures(install);
    }
    if (install.nvrtcBuiltins.empty() && !architectures.empty()) {
        compile(install, {architectures.front()}, emptyKernelSource);  // it may find them elsewhere
    }
    for (const Gpu& gpu : gpus) {
        candidate.targets.push_back(targetFor(gpu, architectures));
    }
    const auto hasTarget = [](const std::optional<Target>& target) { return target.has_value(); };
    if (!gpus.empty() &&
        std::none_of(candidate.targets.begin(), candidate.targets.end(), hasTarget)) {
        const int oldest = architectures.empty() ? 0 : architectures.front();
        candidate.flaw = ToolkitFlaw::GpusTooOld;
        candidate.reason = text("it compiles only for compute capability {}.{} and later",
                                oldest / 10, oldest % 10);
    }
}

ToolkitCandidate judge(const CudaInstall& install, const Contact& contact,
                       const support::Report& report) {
    ToolkitCandidate candidate = judgeFiles(install, cudaMajorOf(contact));
    if (candidate.flaw == ToolkitFlaw::None) {
        try {
            findTargets(candidate, contact.gpus, report);
        } catch (const support::Failure& failure) {
            candidate.flaw =
                blamesBuiltins(failure.what()) ? ToolkitFlaw::NoBuiltins : ToolkitFlaw::Damaged;
            candidate.reason = failure.what();
        }
    }
    return candidate;
}

/// What decides between usable installs, weightiest first.
struct Merits {
    explicit Merits(const ToolkitCandidate& candidate)
        : isNamed(candidate.install.lead == system::CudaLead::Named),
          isMapped(candidate.install.lead == system::CudaLead::Mapped),
          hasBlas(!isNamed && !candidate.install.find(CudaLibrary::Cublas).empty()) {
        for (const std::optional<Target>& target : candidate.targets) {
            gpus += target.has_value();
            gpusWithCubin += target && !target->isPortable;
        }
    }

    auto rank() const { return std::tuple(isNamed, gpus, gpusWithCubin, isMapped, hasBlas); }

    bool isNamed;
    int gpus = 0;
    int gpusWithCubin = 0;
    bool isMapped;
    bool hasBlas;
};

std::string whyItLost(const ToolkitCandidate& loser, const ToolkitCandidate& winner) {
    const Merits lost(loser);
    const Merits won(winner);
    if (won.isNamed && !lost.isNamed) {
        return text("{} names another", winner.install.origin);
    }
    if (won.gpus != lost.gpus || won.gpusWithCubin != lost.gpusWithCubin) {
        return "another compiles for more of the GPUs";
    }
    if (won.isMapped != lost.isMapped) {
        return "this process has already loaded another";
    }
    return won.hasBlas != lost.hasBlas ? "it has no cuBLAS" : "usable, but another was found first";
}

}  // namespace

std::string ToolkitCandidate::describe() const {
    return text("CUDA {} in {} ({}){}{}", install.version(), install.root, install.origin,
                reason.empty() ? "" : ": ", reason);
}

const ToolkitCandidate* ToolkitChoice::withFlaw(ToolkitFlaw flaw) const {
    for (const ToolkitCandidate& candidate : others) {
        if (candidate.flaw == flaw) {
            return &candidate;
        }
    }
    return nullptr;
}

int cudaMajorOf(const Contact& contact) {
    if (contact.cudaVersion != 0) {
        return contact.cudaVersion / 1000;
    }
    const auto version = system::installedDriverVersion();
    return version ? system::cudaMajorOfDriver(*version) : 0;
}

ToolkitChoice chooseToolkit(const Contact& contact, const support::Report& report) {
    system::CudaSearch search = system::searchForCuda();
    ToolkitChoice choice{.emptyPlaces = std::move(search.emptyPlaces)};
    for (const CudaInstall& install : search.installs) {
        choice.others.push_back(judge(install, contact, report));
    }

    auto best = choice.others.end();
    for (auto candidate = choice.others.begin(); candidate != choice.others.end(); ++candidate) {
        if (candidate->flaw == ToolkitFlaw::None &&
            (best == choice.others.end() || Merits(*candidate).rank() > Merits(*best).rank())) {
            best = candidate;
        }
    }
    if (best == choice.others.end()) {
        return choice;
    }
    choice.chosen = std::move(*best);
    choice.others.erase(best);
    for (ToolkitCandidate& other : choice.others) {
        if (other.flaw == ToolkitFlaw::None) {
            other.reason = whyItLost(other, *choice.chosen);
        }
    }
    return choice;
}

}  // namespace anyfire::cuda
