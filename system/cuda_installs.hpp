// The CUDA toolkits on this machine, in every layout that they are shipped in. None is loaded.
#pragma once

#include <string>
#include <vector>

#include "system/cuda_library.hpp"
#include "system/strings.hpp"

namespace anyfire::system {

/// The variables that name a toolkit, strongest first.
inline constexpr const char* cudaRootVariables[] = {"CUDA_PATH", "CUDA_HOME"};

/// The other variables that findCudaInstalls() reads.
inline constexpr const char* cudaSearchVariables[] = {
    "LD_LIBRARY_PATH", "PATH", "CONDA_PREFIX", "VIRTUAL_ENV", "PYTHONPATH", "HOME"};

/// How an install came to be found, strongest first.
enum class CudaLead {
    Named,       ///< by one of cudaRootVariables
    Mapped,      ///< this process has already loaded one of its libraries
    Configured,  ///< through a search path or the active Python environment
    Guessed,     ///< in a usual place
};

struct CudaInstall {
    std::string root;
    CudaLead lead = CudaLead::Guessed;
    std::string origin;  ///< the lead in words, such as "CUDA_HOME"
    int major = 0;
    int minor = -1;          ///< negative where no file name tells
    Strings libraryFolders;  ///< NVVM's among them
    // Each of these is empty where the install lacks it.
    std::string nvrtcBuiltins;
    std::string includeFolder;

    /// "13.0", or "13".
    std::string version() const;
    /// The path of one of its libraries, or an empty string.
    std::string find(CudaLibrary library) const;
    std::string findFile(const std::string& fileName) const;
    bool holds(const std::string& libraryPath) const;
};

struct CudaSearch {
    std::vector<CudaInstall> installs;  ///< by lead; each once, however many paths lead to it
    Strings emptyPlaces;                ///< where else it looked
};

CudaSearch searchForCuda();

inline std::vector<CudaInstall> findCudaInstalls() { return searchForCuda().installs; }

/// The top of the install that a folder such as its lib64, bin or targets/*/lib belongs to.
std::string cudaRootOf(const std::string& folder);

/// One for each major release whose libraries lie under `root`, newest first.
std::vector<CudaInstall> cudaInstallsAt(const std::string& root);

}  // namespace anyfire::system
