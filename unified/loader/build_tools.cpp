#include "loader/build_tools.hpp"

#include <algorithm>

#include "loader/cuda_driver_age.hpp"
#include "loader/findings.hpp"
#include "loader/settings.hpp"
#include "system/cuda_installs.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/library_search.hpp"
#include "system/process.hpp"
#include "system/root.hpp"
#include "system/text.hpp"

namespace anyfire::loader {
namespace {

using system::joinPath;
using system::shellQuote;
using Verdict = std::optional<Finding>;

struct Tools {
    std::string nvcc;
    std::string version;  ///< "12.4"
    std::string root;
    std::string includeFolder;
    std::string compiler;
    std::string compilerVersion;
};

system::Outcome ask(const Strings& arguments) {
    return system::run({arguments, {"LC_ALL=C"}, probeDeadline()});
}

/// The digits and dots that follow the marker.
std::string numberAfter(const std::string& words, std::string_view marker) {
    const size_t place = words.find(marker);
    if (place == std::string::npos) {
        return "";
    }
    const size_t start = place + marker.size();
    return words.substr(start, words.find_first_not_of("0123456789.", start) - start);
}

int majorOf(const std::string& version) {
    return static_cast<int>(system::parseInteger(system::split(version, ".").front()).value_or(0));
}

std::string findIncludeFolder(const std::string& root) {
    Strings folders = {joinPath(root, "include")};
    for (const std::string& target : system::listDirectory(joinPath(root, "targets"))) {
        folders.push_back(joinPath(root, "targets/" + target + "/include"));
    }
    for (const std::string& folder : folders) {
        if (system::exists(joinPath(folder, "cuda.h"))) {
            return folder;
        }
    }
    return "";
}

/// In the order in which nvcc looks.
std::string findHostCompiler(const std::string& nvcc) {
    if (const auto named = system::pathVariable("NVCC_CCBIN")) {
        return system::isDirectory(*named)     ? joinPath(*named, "gcc")
               : system::contains(*named, "/") ? *named
                                               : system::findProgram(*named);
    }
    const std::string beside = joinPath(system::parentOf(nvcc), "gcc");
    return system::exists(beside) ? beside : system::findProgram("gcc");
}

Tools findTools(const std::string& nvcc) {
    Tools tools{.nvcc = nvcc,
                .version = numberAfter(ask({nvcc, "--version"}).output, "release "),
                .root = system::parentOf(system::parentOf(system::realPath(nvcc))),
                .compiler = findHostCompiler(nvcc)};
    tools.includeFolder = findIncludeFolder(tools.root);
    if (!tools.compiler.empty()) {
        tools.compilerVersion = numberAfter(ask({tools.compiler, "-dumpversion"}).output, "");
    }
    return tools;
}

Verdict checkHostCompiler(const Tools& tools) {
    const std::string header = joinPath(tools.includeFolder, "crt/host_config.h");
    const int newest =
        majorOf(numberAfter(system::readFile(header).value_or(""), "#if __GNUC__ > "));
    const bool absent = tools.compilerVersion.empty();
    if (!absent && (newest == 0 || majorOf(tools.compilerVersion) <= newest)) {
        return std::nullopt;
    }
    // A wrapper may hand nvcc another compiler, so nvcc has the last word, though it is slow.
    const system::Outcome trial = ask({tools.nvcc, "-M", "-x", "cu", "/dev/null"});
    if (trial.succeeded() && system::contains(trial.output, "cuda_runtime.h")) {
        return std::nullopt;
    }
    Finding finding{.cause = "host-compiler-not-found",
                    .summary = "nvcc has no host compiler, so CUDA extensions cannot be built",
                    .fixes = {"sudo apt install g++"}};
    if (!absent) {
        finding.cause = "host-compiler-rejected";
        finding.summary = text("nvcc {} takes GCC {} at most, and {} is version {}", tools.version,
                               newest, tools.compiler, tools.compilerVersion);
        finding.evidence = {"the limit is in " + header};
        finding.fixes = {text("sudo apt install g++-{0} && export NVCC_CCBIN=g++-{0}", newest)};
        for (int major = newest; major > 4; --major) {
            if (const std::string older = system::findProgram(text("g++-{}", major));
                !older.empty()) {
                finding.fixes = {"export NVCC_CCBIN=" + shellQuote(older)};
                break;
            }
        }
    }
    addLog(finding.evidence, "nvcc", trial.errors);
    return finding;
}

Verdict checkHeaders(const Tools& tools) {
    if (!tools.includeFolder.empty()) {
        return std::nullopt;
    }
    // It may be a script that starts the real one from somewhere else.
    return Finding{
        .cause = "headers-not-found",
        .certainty = Certainty::Likely,
        .summary = text("the toolkit of {} has no cuda.h", tools.nvcc),
        .evidence = {text("looked in {0}/include and {0}/targets/*/include", tools.root)},
        .fixes = {"Install the toolkit's headers (cuda-cudart-dev)"}};
}

Verdict checkAgreement(const Tools& tools) {
    Finding finding{.cause = "toolkit-mixed",
                    .evidence = {text("PATH leads to {} (CUDA {})", tools.nvcc, tools.version)}};
    Strings roots = {tools.root};
    for (const char* name : system::cudaRootVariables) {
        const auto named = system::pathVariable(name);
        if (named && system::realPath(*named) != tools.root) {
            system::addOnce(roots, *named);
            finding.evidence.push_back(text("{} is {}", name, *named));
            finding.fixes.push_back(text("export {}={}", name, shellQuote(tools.root)));
        }
    }
    const auto runtimes = system::findLibrariesStartingWith("libcudart.so");
    if (!runtimes.empty() && runtimes.front().origin == "LD_LIBRARY_PATH") {
        const std::string folder = system::parentOf(runtimes.front().path);
        const std::string root = system::realPath(system::cudaRootOf(folder));
        if (root != tools.root) {
            system::addOnce(roots, root);
            finding.evidence.push_back(text("LD_LIBRARY_PATH leads to {}", runtimes.front().path));
            const std::string own = joinPath(tools.root, "lib64");
            finding.fixes.push_back(system::prependCommand(
                "LD_LIBRARY_PATH", system::isDirectory(own) ? own : joinPath(tools.root, "lib")));
        }
    }
    finding.summary = "an extension would be built from more than one CUDA install: " +
                      system::join(roots, " and ");
    return roots.size() > 1 ? Verdict(finding) : std::nullopt;
}

/// Build scripts try the variables, then /usr/local/cuda, and few look any further.
Verdict checkFindable(const std::string& root) {
    const bool named = std::any_of(std::begin(system::cudaRootVariables),
                                   std::end(system::cudaRootVariables), system::pathVariable);
    if (named || root == system::rooted("/usr") ||
        system::exists(system::rooted("/usr/local/cuda"))) {
        return std::nullopt;
    }
    return Finding{
        .cause = "toolkit-env-wrong",
        .certainty = Certainty::Likely,
        .summary = text("builds that look in /usr/local/cuda will miss cuda.h, because "
                        "the toolkit is in {}",
                        root),
        .evidence = {"CUDA_HOME and CUDA_PATH are unset, and there is no /usr/local/cuda"},
        .fixes = {"export CUDA_HOME=" + shellQuote(root)}};
}

void warn(Status& status, const Verdict& verdict) {
    if (verdict) {
        status.warnings.push_back(*verdict);
    }
}

void inspectWithoutNvcc(Status& status) {
    status.components.push_back(
        {.name = "nvcc", .version = "(needed only to build CUDA extensions)"});
    for (const system::CudaInstall& install : system::findCudaInstalls()) {
        if (const std::string bin = joinPath(install.root, "bin"); system::exists(bin + "/nvcc")) {
            status.notes.push_back(text("{}/nvcc is not on PATH; to use it: {}", bin,
                                        system::prependCommand("PATH", bin)));
            warn(status, checkFindable(install.root));
            return;
        }
    }
}

}  // namespace

void inspectBuildTools(Status& status) {
    const std::string nvcc = system::findProgram("nvcc");
    if (nvcc.empty()) {
        inspectWithoutNvcc(status);
        return;
    }
    const Tools tools = findTools(nvcc);
    const Verdict compiler = checkHostCompiler(tools);
    status.components.insert(status.components.end(),
                             {{"nvcc", !tools.version.empty(), nvcc, tools.version,
                               tools.version.empty() ? "unknown" : ""},
                              {"CUDA toolkit", true, tools.root},
                              {"CUDA headers", !tools.includeFolder.empty(), tools.includeFolder},
                              {"host compiler", !compiler, tools.compiler, tools.compilerVersion,
                               compiler ? compiler->cause : ""}});
    warn(status, compiler);
    warn(status, checkHeaders(tools));
    warn(status, checkAgreement(tools));
    warn(status, checkFindable(tools.root));
    if (const std::optional<DriverAge> driver = cudaDriverAge()) {
        warn(status, checkDriverAge(*driver, majorOf(tools.version), "code built by " + nvcc));
    }
}

}  // namespace anyfire::loader
