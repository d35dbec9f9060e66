// NVIDIA's driver, as its files show it. Nothing is loaded.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "system/library_search.hpp"

namespace anyfire::system {

inline constexpr const char* cudaDriverName = "libcuda.so.1";

/// Where drivers lie that the dynamic loader may not know of: in containers, WSL, NixOS and Jetson.
Strings nvidiaDriverFolders();

/// Each copy of one of the driver's libraries: the dynamic loader's first, then those folders'.
std::vector<LibraryLocation> findNvidiaLibrary(const std::string& fileName);

struct CudaDriverFile {
    std::string path;
    std::string origin;
    std::string version;    ///< such as "550.54.15", where the real file's name has one
    bool isStub = false;    ///< the toolkit's stand-in for linking
    bool isCompat = false;  ///< the toolkit's newer driver for an older kernel module
};

std::vector<CudaDriverFile> findCudaDrivers();

/// A line for each NVIDIA GPU on the PCI bus, or else under /dev.
Strings describeNvidiaGpus();

/// The version of the loaded kernel module, if it tells one.
std::optional<std::string> nvidiaModuleVersion();

/// The version of the first real driver, or else of the kernel module.
std::optional<std::string> installedDriverVersion();

/// The newest major release of CUDA that such a driver is known to run.
int cudaMajorOfDriver(const std::string& driverVersion);

/// Such as "525.60.13" for CUDA 12. Empty for a release that we do not know.
std::string leastDriverFor(int cudaMajor);

}  // namespace anyfire::system
