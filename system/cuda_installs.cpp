// Where CUDA installs are looked for.
#include "system/cuda_installs.hpp"

#include <algorithm>

#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/library_search.hpp"
#include "system/root.hpp"
#include "system/text.hpp"

namespace anyfire::system {
namespace {

/// The entries of a folder whose names start so, the highest version first.
Strings entriesOf(const std::string& folder, std::string_view start = "") {
    Strings paths;
    for (const std::string& name : listDirectory(folder)) {
        if (name.starts_with(start)) {
            paths.push_back(joinPath(folder, name));
        }
    }
    std::sort(paths.rbegin(), paths.rend(), versionLess);
    return paths;
}

bool isToolkitLibrary(const std::string& path) {
    const std::string name = fileNameOf(path);
    return name.starts_with("libnvrtc.so") || name.starts_with("libcublas") ||
           name.starts_with("libcudart.so") || name.starts_with("libnvJitLink.so");
}

/// The same for every path that leads to one install.
std::string identityOf(const CudaInstall& install) {
    for (CudaLibrary library : {CudaLibrary::Nvrtc, CudaLibrary::Cudart, CudaLibrary::Cublas}) {
        if (const std::string path = install.find(library); !path.empty()) {
            return realPath(path);
        }
    }
    return realPath(install.find(CudaLibrary::NvJitLink));
}

class Searcher {
  public:
    /// What is found from here on has this lead.
    void follow(CudaLead lead, std::string origin) {
        lead_ = lead;
        origin_ = std::move(origin);
    }

    void lookAt(const std::string& root) {
        if (!root.starts_with('/') || !addOnce(visited_, root)) {
            return;
        }
        std::vector<CudaInstall> installs = cudaInstallsAt(root);
        if (installs.empty()) {
            result_.emptyPlaces.push_back(root);
        }
        for (CudaInstall& install : installs) {
            if (addOnce(identities_, identityOf(install))) {
                install.lead = lead_;
                install.origin = origin_;
                result_.installs.push_back(std::move(install));
            }
        }
    }

    void lookInPackages(const std::string& sitePackages) {
        const std::string nvidia = joinPath(sitePackages, "nvidia");
        if (isDirectory(nvidia)) {
            for (const std::string& release : entriesOf(nvidia, "cu1")) {
                lookAt(release);
            }
            lookAt(nvidia);
        }
    }

    void lookInPython(const std::string& prefix) {
        for (const std::string& python : entriesOf(joinPath(prefix, "lib"), "python3")) {
            lookInPackages(joinPath(python, "site-packages"));
            lookInPackages(joinPath(python, "dist-packages"));
        }
    }

    /// A conda environment has libraries of its own, and pip's too.
    void lookInEnvironment(const std::string& prefix) {
        lookAt(prefix);
        lookInPython(prefix);
    }

    CudaSearch take() { return std::move(result_); }

  private:
    CudaLead lead_ = CudaLead::Named;
    std::string origin_;
    Strings visited_;
    Strings identities_;
    CudaSearch result_;
};

void searchNamed(Searcher& searcher) {
    for (const char* name : cudaRootVariables) {
        if (const auto path = pathVariable(name)) {
            searcher.follow(CudaLead::Named, name);
            searcher.lookAt(cudaRootOf(absolutePath(*path)));
        }
    }
}

void searchMapped(Searcher& searcher) {
    searcher.follow(CudaLead::Mapped, "already loaded in this process");
    for (const std::string& path : mappedLibraries()) {
        if (isToolkitLibrary(path)) {
            searcher.lookAt(cudaRootOf(realPath(parentOf(path))));
        }
    }
}

void searchConfigured(Searcher& searcher) {
    for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX"}) {
        if (const auto prefix = pathVariable(name)) {
            searcher.follow(CudaLead::Configured, name);
            searcher.lookInEnvironment(*prefix);
        }
    }
    searcher.follow(CudaLead::Configured, "PYTHONPATH");
    for (const std::string& folder : pathListVariable("PYTHONPATH")) {
        searcher.lookInPackages(folder);
    }
    searcher.follow(CudaLead::Configured, "LD_LIBRARY_PATH");
    for (const std::string& folder : pathListVariable("LD_LIBRARY_PATH")) {
        searcher.lookAt(cudaRootOf(folder));
    }
    searcher.follow(CudaLead::Configured, "the nvcc on PATH");
    for (const std::string& folder : pathListVariable("PATH")) {
        if (folder.starts_with('/') && exists(joinPath(folder, "nvcc"))) {
            searcher.lookAt(cudaRootOf(parentOf(realPath(joinPath(folder, "nvcc")))));
        }
    }
    for (const LibraryLocation& location : findLibrariesStartingWith("libnvrtc.so.")) {
        searcher.follow(CudaLead::Configured, location.origin);
        searcher.lookAt(cudaRootOf(realPath(parentOf(location.path))));
    }
}

void searchUsualPlaces(Searcher& searcher) {
    searcher.follow(CudaLead::Guessed, "a usual place");
    for (const char* parent : {"/usr/local", "/opt"}) {
        searcher.lookAt(joinPath(rooted(parent), "cuda"));
        for (const std::string& root : entriesOf(rooted(parent), "cuda-")) {
            searcher.lookAt(root);
        }
    }
    searcher.lookAt(rooted("/usr"));

    searcher.follow(CudaLead::Guessed, "NVIDIA's HPC SDK");
    for (const std::string& platform : entriesOf(rooted("/opt/nvidia/hpc_sdk"), "Linux_")) {
        for (const std::string& release : entriesOf(platform)) {
            for (const std::string& root : entriesOf(joinPath(release, "cuda"), "1")) {
                searcher.lookAt(root);
            }
        }
    }
}

void searchPythons(Searcher& searcher) {
    searcher.follow(CudaLead::Guessed, "a Python on PATH");
    for (const std::string& folder : pathListVariable("PATH")) {
        if (fileNameOf(folder) == "shims") {  // pyenv
            for (const std::string& prefix : entriesOf(joinPath(parentOf(folder), "versions"))) {
                searcher.lookInPython(prefix);
            }
        } else if (isDirectory(joinPath(parentOf(folder), "conda-meta"))) {
            searcher.lookInEnvironment(parentOf(folder));
        } else if (exists(joinPath(folder, "python3"))) {
            searcher.lookInPython(parentOf(folder));
        }
    }

    searcher.follow(CudaLead::Guessed, "a usual place for Python");
    Strings condas{rooted("/opt/conda")};
    if (const auto home = pathVariable("HOME")) {
        searcher.lookInPython(joinPath(*home, ".local"));
        for (const char* name : {"miniforge3", "miniconda3", "anaconda3", "micromamba"}) {
            condas.push_back(joinPath(*home, name));
        }
    }
    searcher.lookInPython(rooted("/usr/local"));
    for (const std::string& conda : condas) {
        if (isDirectory(conda)) {
            searcher.lookInEnvironment(conda);
        }
    }
}

}  // namespace

CudaSearch searchForCuda() {
    Searcher searcher;
    searchNamed(searcher);
    searchMapped(searcher);
    searchConfigured(searcher);
    searchUsualPlaces(searcher);
    searchPythons(searcher);
    return searcher.take();
}

}  // namespace anyfire::system
