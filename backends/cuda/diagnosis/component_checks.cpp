#include "cuda/diagnosis/checks.hpp"
#include "cuda/toolkit_libraries.hpp"
#include "support/failure.hpp"
#include "system/text.hpp"

namespace anyfire::cuda {
namespace {

using gpu::Verdict;
using support::Finding;
using system::CudaInstall;
using system::CudaLibrary;

Verdict tryCompiler(const ToolkitCandidate& toolkit, const support::Report& report) {
    const CudaInstall& install = toolkit.install;
    const std::optional<Target> target =
        toolkit.targets.empty() ? std::nullopt : toolkit.targets[0];
    if (!target) {
        return std::nullopt;
    }
    report.step(text("compiling with {}", install.find(CudaLibrary::Nvrtc)),
                "kernel-compile-failed");
    try {
        compile(install, *target, emptyKernelSource);
        return std::nullopt;
    } catch (const support::Failure& failure) {
        if (blamesBuiltins(failure.what())) {
            return builtinsFinding(install, failure.what());
        }
        return Finding{
            .cause = "kernel-compile-failed",
            .summary = text("the NVRTC in {} cannot compile an empty kernel", install.root),
            .evidence = system::splitList(failure.what(), "\n"),
            .fixes = {text("Reinstall NVRTC in {}", install.root)}};
    }
}

Verdict tryMathLibrary(const CudaInstall& install, CudaLibrary library,
                       const support::Report& report) {
    report.step(text("loading {}", install.find(library)), "math-library-not-found");
    try {
        loadMathLibrary(install, library);
        return std::nullopt;
    } catch (const support::Failure& failure) {
        return mathLibraryFinding(install, library, failure.what());
    }
}

Verdict checkNvvm(const CudaInstall& install) {
    if (!install.find(CudaLibrary::Nvvm).empty()) {
        return std::nullopt;
    }
    return Finding{
        .cause = "nvvm-not-found",
        .summary = text("{} has no NVVM. AnyFire does not need it; Numba and some other "
                        "libraries do",
                        install.root),
        .evidence = {text("there is no {} in {}", sonameOf(CudaLibrary::Nvvm, install.major),
                          system::join(install.libraryFolders, ", "))},
        .fixes = {text("pip install {}", pipPackageOf(CudaLibrary::Nvvm, install.major))},
        .blocks = false};
}

Verdict checkHeaders(const CudaInstall& install) {
    if (!install.includeFolder.empty()) {
        return std::nullopt;
    }
    return Finding{
        .cause = "headers-not-found",
        .summary = text("{} has no headers. Only your own kernels that #include them "
                        "need them",
                        install.root),
        .evidence = {"none of its include folders has cuda_fp16.h"},
        .fixes = {text("pip install {}", pipPackageOf(CudaLibrary::Cudart, install.major))},
        .blocks = false};
}

}  // namespace

gpu::Findings checkComponents(const Facts& facts, afp_open_depth depth,
                              const support::Report& report) {
    if (!facts.toolkits.chosen) {
        return {};
    }
    // Loading these takes a while, and is of no use without a GPU.
    const bool thorough = depth == AFP_OPEN_THOROUGH && !facts.contact.gpus.empty();
    gpu::Findings findings;
    const auto record = [&](const CudaInstall& install, CudaLibrary library, Verdict verdict) {
        if (verdict) {
            report.missingComponent(titleOf(library), verdict->cause);
        } else {
            report.component(titleOf(library), install.find(library), install.version());
        }
        gpu::append(findings, std::move(verdict));
    };

    const CudaInstall& chosen = facts.toolkits.chosen->install;
    record(chosen, CudaLibrary::Nvrtc,
           thorough ? tryCompiler(*facts.toolkits.chosen, report) : Verdict());
    record(chosen, CudaLibrary::Nvvm, checkNvvm(chosen));
    const CudaInstall& math = mathInstallOf(facts.toolkits);
    for (CudaLibrary library :
         {CudaLibrary::Cublas, CudaLibrary::Cufft, CudaLibrary::Cusolver, CudaLibrary::Cusparse}) {
        const Verdict byFiles = checkMathFiles(math, library);
        record(math, library,
               byFiles || !thorough ? byFiles : tryMathLibrary(math, library, report));
    }
    if (thorough) {
        gpu::append(findings, checkHeaders(chosen));
    }
    return findings;
}

}  // namespace anyfire::cuda
