#include "cuda/toolkit_libraries.hpp"

#include <algorithm>

#include "support/failure.hpp"
#include "system/exposure.hpp"
#include "system/files.hpp"
#include "system/root.hpp"
#include "system/text.hpp"

namespace anyfire::cuda {
namespace {

using system::CudaInstall;
using system::CudaLibrary;

/// The libraries that other maths libraries need, each after those that it needs itself.
constexpr CudaLibrary foundations[] = {CudaLibrary::NvJitLink, CudaLibrary::CublasLt,
                                       CudaLibrary::Cublas, CudaLibrary::Cusparse};

const char* usesOf(CudaLibrary library) {
    switch (library) {
        case CudaLibrary::Cufft: return "Fourier transforms";
        case CudaLibrary::Cusolver: return "factorisations";
        case CudaLibrary::Cusparse: return "sparse products";
        default: return "matrix products";
    }
}

/// The library, after those of the toolkit that its file says it needs.
std::vector<CudaLibrary> loadOrder(const CudaInstall& install, CudaLibrary library) {
    const system::Strings needed = system::inspectElf(install.find(library)).needed;
    std::vector<CudaLibrary> order;
    for (CudaLibrary foundation : foundations) {
        const std::string soname = system::sonameOf(foundation, install.major);
        if (std::find(needed.begin(), needed.end(), soname) != needed.end()) {
            order.push_back(foundation);
        }
    }
    order.push_back(library);
    return order;
}

/// Its package's name with conda-forge, or without its release in NVIDIA's repository.
std::string packageOf(CudaLibrary library, bool isConda) {
    switch (library) {
        case CudaLibrary::Nvrtc: return "cuda-nvrtc";
        case CudaLibrary::Nvvm: return isConda ? "cuda-nvvm-impl" : "cuda-nvcc";
        case CudaLibrary::Cudart: return "cuda-cudart-dev";
        default: return "lib" + system::lowercase(system::titleOf(library));
    }
}

}  // namespace

const CudaInstall& mathInstallOf(const ToolkitChoice& toolkits) {
    const CudaInstall& chosen = toolkits.chosen->install;
    for (CudaLibrary foundation : {CudaLibrary::CublasLt, CudaLibrary::NvJitLink}) {
        const auto mapped = system::mappedLibrary(system::sonameOf(foundation, chosen.major));
        if (!mapped || chosen.holds(*mapped)) {
            continue;
        }
        for (const ToolkitCandidate& other : toolkits.others) {
            if (other.install.major == chosen.major && other.install.holds(*mapped) &&
                !other.install.find(CudaLibrary::Cublas).empty()) {
                return other.install;
            }
        }
    }
    return chosen;
}

std::string installFix(const CudaInstall& install, const std::vector<CudaLibrary>& libraries,
                       bool reinstall) {
    std::string conda;
    std::string pip;
    std::string apt;
    system::Strings titles;
    for (CudaLibrary library : libraries) {
        conda += " " + packageOf(library, true);
        pip += " " + system::pipPackageOf(library, install.major);
        apt +=
            text(" {}-{}-{}", packageOf(library, false), install.major, std::max(install.minor, 0));
        titles.emplace_back(system::titleOf(library));
    }
    const char* again = reinstall ? " --force-reinstall" : "";
    if (system::exists(system::joinPath(install.root, "conda-meta"))) {
        return text("conda install{} -p {} -c conda-forge{} cuda-version={}", again,
                    system::shellQuote(install.root), conda, install.version());
    }
    if (system::contains(install.root, "-packages/")) {
        return text("pip install{}{}", again, pip);
    }
    if (install.root.starts_with(system::rooted("/usr/local/cuda"))) {
        return text("sudo apt install{}{}  # from NVIDIA's repository",
                    reinstall ? " --reinstall" : "", apt);
    }
    return text("{} {} in {}", reinstall ? "Reinstall" : "Install", system::join(titles, ", "),
                install.root);
}

support::Finding mathLibraryFinding(const CudaInstall& install,
                                    const std::vector<MathProblem>& problems) {
    support::Finding finding{.cause = "math-library-not-found", .blocks = false};
    system::Strings titles;
    system::Strings uses;
    std::vector<CudaLibrary> absent;
    for (const MathProblem& problem : problems) {
        titles.emplace_back(system::titleOf(problem.library));
        uses.emplace_back(usesOf(problem.library));
        system::addOnce(finding.evidence, problem.words);
        if (problem.fix.empty()) {
            absent.push_back(problem.library);
        } else {
            system::addOnce(finding.fixes, problem.fix);
        }
    }
    if (!absent.empty()) {
        finding.fixes.push_back(installFix(install, absent));
    }
    finding.summary = text("CUDA {} in {} has no usable {}, so {} will fail", install.version(),
                           install.root, system::join(titles, ", "), system::join(uses, ", "));
    return finding;
}

std::optional<MathProblem> checkMathFiles(const CudaInstall& install, CudaLibrary library) {
    for (CudaLibrary part : loadOrder(install, library)) {
        const std::string path = install.find(part);
        if (path.empty()) {
            return MathProblem{library, text("it has no {}", system::sonameOf(part, install.major)),
                               part == library ? "" : installFix(install, {library}, true)};
        }
        if (const system::ElfFile elf = system::inspectElf(path); !elf.sound()) {
            return MathProblem{library, text("{}: {}", path, elf.detail),
                               installFix(install, {library}, true)};
        }
        // What the host program has loaded is running already.
        const bool isMapped = system::mappedLibrary(system::fileNameOf(path)).has_value();
        if (const auto exposure = isMapped ? std::nullopt : system::addedExposureOf({path})) {
            return MathProblem{library, exposure->words, exposure->fix};
        }
    }
    return std::nullopt;
}

support::Library loadMathLibrary(const CudaInstall& install, CudaLibrary library) {
    if (const auto problem = checkMathFiles(install, library)) {
        throw support::Failure(
            AFP_UNAVAILABLE,
            text("{} ({})", inOneLine(mathLibraryFinding(install, {*problem})), problem->words));
    }
    for (CudaLibrary part : loadOrder(install, library)) {
        support::Library::open(install.find(part));
    }
    return support::Library::open(install.find(library));
}

}  // namespace anyfire::cuda
