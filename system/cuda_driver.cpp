#include "system/cuda_driver.hpp"

#include "system/device_nodes.hpp"
#include "system/files.hpp"
#include "system/pci.hpp"
#include "system/root.hpp"
#include "system/text.hpp"

namespace anyfire::system {
namespace {

struct Floor {
    int cudaMajor;
    const char* driver;
};

constexpr Floor floors[] = {{13, "580"}, {12, "525.60.13"}, {11, "450.80.02"}};

/// Jetson's and WSL's libcuda.so.1.1 is not one.
bool isDriverVersion(const std::string& word) {
    const Strings numbers = split(word, ".");
    return numbers.size() >= 2 && parseInteger(numbers.front()).value_or(0) >= 100;
}

CudaDriverFile describe(const LibraryLocation& location) {
    const std::string real = realPath(location.path);
    const std::string name = fileNameOf(real);
    const std::string stem = "libcuda.so.";
    const std::string suffix = name.starts_with(stem) ? name.substr(stem.size()) : "";
    return {.path = location.path,
            .origin = location.origin,
            .version = isDriverVersion(suffix) ? suffix : "",
            .isStub = fileNameOf(parentOf(real)) == "stubs",
            .isCompat = contains(real, "/compat/")};
}

/// A driver that was mounted or unpacked without a run of ldconfig has no libcuda.so.1.
std::vector<LibraryLocation> findUnlinkedDrivers() {
    std::vector<LibraryLocation> locations = findLibrariesStartingWith("libcuda.so.");
    for (const std::string& folder : nvidiaDriverFolders()) {
        for (const std::string& name : listDirectory(folder)) {
            locations.push_back({joinPath(folder, name), "a usual place"});
        }
    }
    std::erase_if(locations, [](const LibraryLocation& location) {
        return describe(location).version.empty();
    });
    return locations;
}

}  // namespace

Strings nvidiaDriverFolders() {
    Strings folders;
    for (const char* folder :
         {"/usr/lib/wsl/lib", "/usr/local/nvidia/lib64", "/usr/local/nvidia/lib",
          "/.singularity.d/libs", "/run/opengl-driver/lib", "/usr/lib64-nvidia",
          "/usr/lib/x86_64-linux-gnu/nvidia/current", "/usr/lib/aarch64-linux-gnu/nvidia/current",
          "/usr/lib/aarch64-linux-gnu/nvidia", "/usr/lib/aarch64-linux-gnu/tegra"}) {
        folders.push_back(rooted(folder));
    }
    return folders;
}

std::vector<LibraryLocation> findNvidiaLibrary(const std::string& fileName) {
    std::vector<LibraryLocation> locations = findLibrary(fileName);
    for (const std::string& folder : nvidiaDriverFolders()) {
        locations.push_back({joinPath(folder, fileName), "a usual place"});
    }
    Strings seen;
    std::erase_if(locations, [&seen](const LibraryLocation& location) {
        return !exists(location.path) || !addOnce(seen, realPath(location.path));
    });
    return locations;
}

std::vector<CudaDriverFile> findCudaDrivers() {
    std::vector<LibraryLocation> locations = findNvidiaLibrary(cudaDriverName);
    if (locations.empty()) {
        locations = findUnlinkedDrivers();
    }
    // A process can have only one driver, so that of a host such as PyTorch comes first.
    if (const auto mapped = mappedLibrary("libcuda.so")) {
        if (locations.empty() || realPath(locations.front().path) != realPath(*mapped)) {
            locations.insert(locations.begin(), {*mapped, "what this process has loaded"});
        }
    }
    std::vector<CudaDriverFile> drivers;
    drivers.reserve(locations.size());
    for (const LibraryLocation& location : locations) {
        drivers.push_back(describe(location));
    }
    return drivers;
}

Strings describeNvidiaGpus() {
    Strings lines;
    for (const PciGpu& gpu : findPciGpus()) {
        if (gpu.vendor == GpuVendor::Nvidia) {
            lines.push_back(gpu.describe());
        }
    }
    for (const std::string& node : lines.empty() ? numberedNodes("/dev", "nvidia") : Strings()) {
        lines.push_back(text("NVIDIA GPU at {}", node));
    }
    return lines;
}

std::optional<std::string> nvidiaModuleVersion() {
    for (const char* file : {"/proc/driver/nvidia/version", "/sys/module/nvidia/version"}) {
        const std::string firstLine = split(readFile(rooted(file)).value_or(""), "\n").front();
        for (const std::string& word : splitList(firstLine, " ")) {
            if (isDriverVersion(word)) {
                return word;
            }
        }
    }
    return std::nullopt;
}

std::optional<std::string> installedDriverVersion() {
    for (const CudaDriverFile& driver : findCudaDrivers()) {
        if (!driver.version.empty()) {
            return driver.version;
        }
    }
    return nvidiaModuleVersion();
}

int cudaMajorOfDriver(const std::string& driverVersion) {
    for (const Floor& floor : floors) {
        if (!versionLess(driverVersion, floor.driver)) {
            return floor.cudaMajor;
        }
    }
    return 10;
}

std::string leastDriverFor(int cudaMajor) {
    for (const Floor& floor : floors) {
        if (floor.cudaMajor == cudaMajor) {
            return floor.driver;
        }
    }
    return "";
}

}  // namespace anyfire::system
