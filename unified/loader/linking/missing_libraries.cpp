#include "loader/file_checks.hpp"
#include "loader/linking/checks.hpp"
#include "system/cuda_driver.hpp"
#include "system/files.hpp"
#include "system/host_kind.hpp"
#include "system/text.hpp"

namespace anyfire::loader {
namespace {

using system::CudaLibrary;
using system::fileNameOf;

struct Package {
    std::string_view stem;
    const char* advice;
};

constexpr Package packages[] = {
    {"libtbb.so", "sudo apt install libtbb12"},
    {"libhwy", "sudo apt install libhwy-dev"},
    {"libsleef.so", "sudo apt install libsleef3"},
    {"libgomp.so", "sudo apt install libgomp1"},
    {"libopenblas.so", "sudo apt install libopenblas0"},
    {"libOpenCL.so", "sudo apt install ocl-icd-libopencl1"},
    {"libGL.so", "sudo apt install libgl1"},
    {"libcudnn", "Install cuDNN (with pip: nvidia-cudnn-cu12 or nvidia-cudnn-cu13)"},
    {"libnccl.so", "Install NCCL (with pip: nvidia-nccl-cu12 or nvidia-nccl-cu13)"},
    {"libtorch", "Activate the environment that has PyTorch, and import torch first"},
    {"libc10", "Activate the environment that has PyTorch, and import torch first"},
};

std::string howToInstall(const std::string& name, const DependencyTree& tree) {
    // Some sonames serve two releases; another library of the tree then tells which is meant.
    std::vector<int> majors = {13, 12, 11};
    for (const Dependency& other : tree.libraries) {
        if (const auto major = cudaMajorOf(other.name)) {
            majors.insert(majors.begin(), *major);
        }
    }
    for (const int major : majors) {
        for (int i = 0; i <= static_cast<int>(CudaLibrary::Cudart); ++i) {
            const auto library = static_cast<CudaLibrary>(i);
            if (system::sonameOf(library, major) == name) {
                return text("pip install {}  # CUDA {}'s {}; then run this check again",
                            system::pipPackageOf(library, major), major, system::titleOf(library));
            }
        }
    }
    for (const Package& package : packages) {
        if (name.starts_with(package.stem)) {
            return package.advice;
        }
    }
    return text("apt-file search {}  # names the package to install", system::shellQuote(name));
}

Finding explainAbsence(const Dependency& missing, const DependencyTree& tree) {
    Finding finding{.cause = "dependency-not-found",
                    .summary = text("{} is needed, and was not found", missing.name),
                    .evidence = {"needed through " + missing.chain},
                    .fixes = {howToInstall(missing.name, tree)}};
    for (const std::string& folder : tree.lateFolders) {
        finding.evidence.push_back(
            text("{} was put on LD_LIBRARY_PATH after the program had started, which is too late",
                 folder));
    }
    if (missing.name.starts_with("libnvvm.so")) {
        finding.cause = "nvvm-not-found";
        finding.evidence.push_back("NVVM lies in a toolkit's nvvm/lib64, not in its lib64");
    } else if (missing.name == system::cudaDriverName) {
        finding.cause = "driver-not-found";
        finding.fixes = {system::hostKind().inContainer() ? "Start the container with --gpus all"
                                                          : "Install NVIDIA's driver"};
    }
    return finding;
}

std::string putFirst(const std::string& copy) {
    return system::prependCommand("LD_LIBRARY_PATH", system::parentOf(copy));
}

/// A file that the dynamic loader came across, and passed over without a word.
std::optional<std::string> unusableCopy(const Dependency& missing, const DependencyTree& tree) {
    for (const std::string& path : tree.tried) {
        if (fileNameOf(path) == missing.name && system::exists(path) &&
            !system::inspectElf(path).sound()) {
            return path;
        }
    }
    return std::nullopt;
}

}  // namespace

Finding explainUnsoundDependency(const std::string& path, const SpareCopies& spares) {
    const system::ElfFile elf = system::inspectElf(path);
    Finding finding = explainUnsoundFile(path, elf);
    if (fileNameOf(path) == system::cudaDriverName && elf.problem == system::ElfProblem::Empty) {
        finding.cause = "driver-file-empty";
        finding.fixes = {"rm " + system::shellQuote(path)};
    }
    if (const Strings copies = spares.named(fileNameOf(path)); !copies.empty()) {
        finding.evidence.push_back(text("it hides a good copy, {}", copies.front()));
        finding.fixes.push_back(putFirst(copies.front()));
    }
    return finding;
}

Finding explainMissing(const Dependency& missing, const DependencyTree& tree,
                       const SpareCopies& spares) {
    Finding finding = explainAbsence(missing, tree);
    if (const auto unusable = unusableCopy(missing, tree)) {
        finding = explainUnsoundDependency(*unusable, spares);
        finding.evidence.push_back("needed through " + missing.chain);
        return finding;
    }
    if (const Strings copies = spares.named(missing.name); !copies.empty()) {
        finding.summary = text("{} is needed, and lies off the search path, in {}", missing.name,
                               system::parentOf(copies.front()));
        for (const std::string& copy : copies) {
            finding.evidence.push_back("a good copy: " + copy);
        }
        finding.fixes = {putFirst(copies.front())};
        if (system::contains(copies.front(), "/torch/lib/")) {
            finding.fixes.push_back("In Python it is enough to import torch first");
        }
        return finding;
    }
    Strings sonames;
    for (const std::string& other : spares.otherVersionsOf(missing.name)) {
        const std::string soname = system::inspectElf(other).soname;
        if (soname == missing.name) {
            finding.evidence.push_back(
                text("{} is that library, but has no link of that name", other));
            finding.fixes = {"ldconfig -n " + system::shellQuote(system::parentOf(other)),
                             putFirst(other)};
            return finding;
        }
        finding.evidence.push_back("another version: " + other);
        system::addOnce(sonames, soname.empty() ? fileNameOf(other) : soname);
    }
    if (!sonames.empty()) {
        finding.cause = "dependency-wrong-version";
        finding.summary = text("{} is needed, and this machine has only {}", missing.name,
                               system::join(sonames, " and "));
        finding.fixes.push_back(
            text("Or use a build made for {}. Do not link one name to the "
                 "other: their interfaces differ",
                 sonames.front()));
    }
    return finding;
}

}  // namespace anyfire::loader
