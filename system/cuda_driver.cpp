#include "system/cuda_driver.hpp"

#include "system/files.hpp"
#include "system/root.hpp"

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
    std::vector<CudaDriverFile> drivers;
    for (const LibraryLocation& location : findNvidiaLibrary(cudaDriverName)) {
        drivers.push_back(describe(location));
    }
    return drivers;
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
