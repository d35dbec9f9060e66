#include "cuda/toolkit_libraries.hpp"

#include <algorithm>

#include "support/failure.hpp"
#include "system/files.hpp"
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
        case CudaLibrary::Cusolver: return "factorisations and solvers";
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

std::string installCommand(const CudaInstall& install, CudaLibrary library) {
    const std::string name = system::lowercase(system::titleOf(library));
    if (system::exists(system::joinPath(install.root, "conda-meta"))) {
        return text("conda install -c conda-forge lib{} cuda-version={}", name, install.version());
    }
    if (system::contains(install.root, "-packages/")) {
        return text("pip install --force-reinstall {}",
                    system::pipPackageOf(library, install.major));
    }
    return text("Install {} into {} (NVIDIA's package is lib{}-{}-{})", system::titleOf(library),
                install.root, name, install.major, std::max(install.minor, 0));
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

support::Finding mathLibraryFinding(const CudaInstall& install, CudaLibrary library,
                                    const std::string& problem) {
    return {
        .cause = "math-library-not-found",
        .summary = text("{} cannot be loaded from CUDA {} in {}, which {} need",
                        system::titleOf(library), install.version(), install.root, usesOf(library)),
        .evidence = {problem},
        .fixes = {installCommand(install, library)},
        .blocks = false};
}

std::optional<support::Finding> checkMathFiles(const CudaInstall& install, CudaLibrary library) {
    for (CudaLibrary part : loadOrder(install, library)) {
        const std::string path = install.find(part);
        if (path.empty()) {
            return mathLibraryFinding(
                install, library,
                text("there is no {} in {}", system::sonameOf(part, install.major),
                     system::join(install.libraryFolders, ", ")));
        }
        if (const system::ElfFile elf = system::inspectElf(path); !elf.sound()) {
            return mathLibraryFinding(install, library, text("{}: {}", path, elf.detail));
        }
    }
    return std::nullopt;
}

support::Library loadMathLibrary(const CudaInstall& install, CudaLibrary library) {
    if (const auto finding = checkMathFiles(install, library)) {
        throw support::Failure(AFP_UNAVAILABLE,
                               text("{} ({})", inOneLine(*finding), finding->evidence.front()));
    }
    for (CudaLibrary part : loadOrder(install, library)) {
        support::Library::open(install.find(part));
    }
    return support::Library::open(install.find(library));
}

}  // namespace anyfire::cuda
