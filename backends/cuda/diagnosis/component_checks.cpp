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

constexpr CudaLibrary mathLibraries[] = {CudaLibrary::Cublas, CudaLibrary::Cufft,
                                         CudaLibrary::Cusolver, CudaLibrary::Cusparse};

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
            .fixes = {installFix(install, {CudaLibrary::Nvrtc}, true)}};
    }
}

std::optional<MathProblem> tryMathLibrary(const CudaInstall& install, CudaLibrary library,
                                          const support::Report& report) {
    report.step(text("loading {}", install.find(library)), "math-library-not-found");
    try {
        loadMathLibrary(install, library);
        return std::nullopt;
    } catch (const support::Failure& failure) {
        return MathProblem{library, failure.what(), installFix(install, {library}, true)};
    }
}

Verdict checkNvvm(const CudaInstall& install) {
    if (!install.find(CudaLibrary::Nvvm).empty()) {
        return std::nullopt;
    }
    return Finding{.cause = "nvvm-not-found",
                   .summary = text("{} has no NVVM. AnyFire does not need it; Numba and some other "
                                   "libraries do",
                                   install.root),
                   .evidence = {text("it has no {}", sonameOf(CudaLibrary::Nvvm, install.major))},
                   .fixes = {installFix(install, {CudaLibrary::Nvvm})},
                   .blocks = false};
}

Verdict checkHeaders(const CudaInstall& install) {
    if (!install.includeFolder.empty()) {
        return std::nullopt;
    }
    return Finding{.cause = "headers-not-found",
                   .summary = text("{} has no headers. Only your own kernels that #include them "
                                   "need them",
                                   install.root),
                   .evidence = {"none of its include folders has cuda_fp16.h"},
                   .fixes = {installFix(install, {CudaLibrary::Cudart})},
                   .blocks = false};
}

void reportFound(const CudaInstall& install, CudaLibrary library, const support::Report& report) {
    report.component(titleOf(library), install.find(library), install.version());
}

Verdict checkMath(const CudaInstall& install, bool thorough, const support::Report& report) {
    std::vector<MathProblem> problems;
    for (CudaLibrary library : mathLibraries) {
        std::optional<MathProblem> problem = checkMathFiles(install, library);
        if (!problem && thorough) {
            problem = tryMathLibrary(install, library, report);
        }
        if (problem) {
            problems.push_back(*problem);
            report.missingComponent(titleOf(library), "math-library-not-found");
        } else {
            reportFound(install, library, report);
        }
    }
    return problems.empty() ? Verdict() : mathLibraryFinding(install, problems);
}

/// Until there is a GPU, what a toolkit lacks would only distract from what blocks.
void reportWhatIsThere(const CudaInstall& install, const support::Report& report) {
    std::vector<CudaLibrary> libraries = {CudaLibrary::Nvrtc, CudaLibrary::Nvvm};
    libraries.insert(libraries.end(), std::begin(mathLibraries), std::end(mathLibraries));
    for (CudaLibrary library : libraries) {
        if (!install.find(library).empty()) {
            reportFound(install, library, report);
        }
    }
}

}  // namespace

gpu::Findings checkComponents(const Facts& facts, afp_open_depth depth,
                              const support::Report& report) {
    if (!facts.toolkits.chosen) {
        return {};
    }
    const CudaInstall& chosen = facts.toolkits.chosen->install;
    if (facts.contact.gpus.empty()) {
        reportWhatIsThere(chosen, report);
        return {};
    }

    const bool thorough = depth == AFP_OPEN_THOROUGH;
    gpu::Findings findings;
    const auto record = [&](CudaLibrary library, Verdict verdict) {
        if (verdict) {
            report.missingComponent(titleOf(library), verdict->cause);
        } else {
            reportFound(chosen, library, report);
        }
        gpu::append(findings, std::move(verdict));
    };
    record(CudaLibrary::Nvrtc, thorough ? tryCompiler(*facts.toolkits.chosen, report) : Verdict());
    record(CudaLibrary::Nvvm, checkNvvm(chosen));
    gpu::append(findings, checkMath(mathInstallOf(facts.toolkits), thorough, report));
    if (thorough) {
        gpu::append(findings, checkHeaders(chosen));
    }
    return findings;
}

}  // namespace anyfire::cuda
