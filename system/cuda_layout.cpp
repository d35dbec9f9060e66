// What lies where inside one CUDA install.
#include <algorithm>

#include "system/cuda_installs.hpp"
#include "system/elf.hpp"
#include "system/files.hpp"
#include "system/library_search.hpp"
#include "system/text.hpp"

namespace anyfire::system {
namespace {

constexpr int oldestMajor = 11;
constexpr int newestMajor = 15;

/// Their sonames carry the major release.
constexpr CudaLibrary landmarks[] = {CudaLibrary::Nvrtc, CudaLibrary::Cudart, CudaLibrary::Cublas,
                                     CudaLibrary::NvJitLink};

/// pip's folder for all of CUDA 13 or later, such as nvidia/cu13.
bool isPipRelease(const std::string& name) {
    return name.starts_with("cu") && parseInteger(name.substr(2));
}

Strings targetNames() {
    return hostArchitecture() == "x86-64" ? Strings{"x86_64-linux"}
                                          : Strings{"sbsa-linux", "aarch64-linux"};
}

/// The folders that each have a lib or include of their own.
Strings partsOf(const std::string& root) {
    Strings parts{root};
    if (fileNameOf(root) == "nvidia") {  // pip, CUDA 12: one for each package
        for (const std::string& name : listDirectory(root)) {
            if (!isPipRelease(name)) {
                parts.push_back(joinPath(root, name));
            }
        }
        parts.push_back(joinPath(root, "cuda_nvcc/nvvm"));
        return parts;
    }
    if (fileNameOf(parentOf(root)) == "cuda") {  // HPC SDK: cuda/12.4 beside math_libs/12.4
        parts.push_back(joinPath(parentOf(parentOf(root)), "math_libs/" + fileNameOf(root)));
    }
    for (const std::string& base : Strings(parts)) {
        for (const std::string& target : targetNames()) {
            parts.push_back(joinPath(base, "targets/" + target));
        }
    }
    parts.push_back(joinPath(root, "nvvm"));
    return parts;
}

Strings libraryFoldersOf(const std::string& root) {
    Strings wanted;
    for (const std::string& part : partsOf(root)) {
        wanted.push_back(joinPath(part, "lib64"));
        wanted.push_back(joinPath(part, "lib"));
    }
    wanted.push_back(joinPath(
        root, hostArchitecture() == "x86-64" ? "lib/x86_64-linux-gnu" : "lib/aarch64-linux-gnu"));
    wanted.push_back(root);
    if (contains(root, "/nix/store/")) {  // one store path for each library
        for (const std::string& entry : libraryPathEntries()) {
            if (entry.starts_with('/') && contains(entry, "/nix/store/")) {
                wanted.push_back(entry);
            }
        }
    }

    Strings folders;
    Strings seen;
    for (const std::string& folder : wanted) {
        if (isDirectory(folder) && addOnce(seen, realPath(folder))) {
            folders.push_back(folder);
        }
    }
    return folders;
}

/// The number after `prefix` in a name such as libnvrtc.so.12.9.86, or -1.
int numberAfter(const std::string& name, const std::string& prefix) {
    if (!name.starts_with(prefix)) {
        return -1;
    }
    return static_cast<int>(
        parseInteger(split(name.substr(prefix.size()), ".").front()).value_or(-1));
}

/// NVRTC needs the builtins of its own minor release. Where its file name does not tell that, as
/// with pip, the builtins beside it do.
void findMinorAndBuiltins(CudaInstall& install) {
    const std::string nvrtc = install.find(CudaLibrary::Nvrtc);
    if (nvrtc.empty()) {
        install.minor = numberAfter(fileNameOf(realPath(install.find(CudaLibrary::Cudart))),
                                    text("libcudart.so.{}.", install.major));
        return;
    }
    const std::string builtins = text("libnvrtc-builtins.so.{}.", install.major);
    install.minor =
        numberAfter(fileNameOf(realPath(nvrtc)), text("libnvrtc.so.{}.", install.major));
    if (install.minor < 0) {
        for (const std::string& name : listDirectory(parentOf(nvrtc))) {
            install.minor = std::max(install.minor, numberAfter(name, builtins));
        }
    }
    install.nvrtcBuiltins = install.findFile(text("{}{}", builtins, install.minor));
}

std::string includeFolderOf(const std::string& root) {
    for (const std::string& part : partsOf(root)) {
        if (exists(joinPath(part, "include/cuda_fp16.h"))) {
            return joinPath(part, "include");
        }
    }
    return "";
}

}  // namespace

std::string CudaInstall::version() const {
    return minor < 0 ? text("{}", major) : text("{}.{}", major, minor);
}

std::string CudaInstall::find(CudaLibrary library) const {
    const std::string path = findFile(sonameOf(library, major));
    // pip's NVVM for CUDA 12 has no file of its soname.
    return path.empty() && library == CudaLibrary::Nvvm ? findFile("libnvvm.so") : path;
}

std::string CudaInstall::findFile(const std::string& fileName) const {
    for (const std::string& folder : libraryFolders) {
        if (exists(joinPath(folder, fileName))) {
            return joinPath(folder, fileName);
        }
    }
    return "";
}

bool CudaInstall::holds(const std::string& libraryPath) const {
    const std::string own = findFile(fileNameOf(libraryPath));
    return !own.empty() && realPath(own) == realPath(libraryPath);
}

std::string cudaRootOf(const std::string& folder) {
    std::string root = folder;
    const auto climbIf = [&root](bool condition) {
        if (condition) {
            root = parentOf(root);
        }
        return condition;
    };
    climbIf(fileNameOf(root).ends_with("-linux-gnu") || fileNameOf(root) == "nvcc");
    const std::string name = fileNameOf(root);
    climbIf(name == "lib" || name == "lib64" || name == "bin" || name == "include");
    climbIf(fileNameOf(root) == "nvvm");
    if (climbIf(fileNameOf(parentOf(root)) == "targets")) {
        root = parentOf(root);
    }
    climbIf(contains(root, "-packages/") && fileNameOf(parentOf(root)) == "nvidia" &&
            !isPipRelease(fileNameOf(root)));
    return root;
}

std::vector<CudaInstall> cudaInstallsAt(const std::string& root) {
    if (!isDirectory(root)) {
        return {};
    }
    std::vector<CudaInstall> installs;
    CudaInstall install{.root = root, .libraryFolders = libraryFoldersOf(root)};
    for (install.major = newestMajor; install.major >= oldestMajor; --install.major) {
        const auto isThere = [&](CudaLibrary library) { return !install.find(library).empty(); };
        if (std::any_of(std::begin(landmarks), std::end(landmarks), isThere)) {
            installs.push_back(install);
            findMinorAndBuiltins(installs.back());
            installs.back().includeFolder = includeFolderOf(root);
        }
    }
    return installs;
}

}  // namespace anyfire::system
