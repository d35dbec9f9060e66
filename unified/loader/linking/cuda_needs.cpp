#include <algorithm>

#include "loader/cuda_driver_age.hpp"
#include "loader/linking/checks.hpp"
#include "system/cuda_driver.hpp"
#include "system/files.hpp"
#include "system/library_search.hpp"
#include "system/text.hpp"

namespace anyfire::loader {
namespace {

bool belongsToToolkit(const std::string& name) {
    return cudaMajorOf(name) || name.starts_with("libcusparse.so") ||
           name.starts_with("libcusolver.so") || name.starts_with("libnvvm.so");
}

std::optional<Finding> checkStub(const DependencyTree& tree) {
    const Dependency* driver = tree.find(system::cudaDriverName);
    if (!driver || !system::contains(system::realPath(driver->path), "/stubs/")) {
        return std::nullopt;
    }
    const std::string folder = system::parentOf(driver->path);
    const std::string removal = system::libraryPathRemoval(folder);
    return Finding{
        .cause = "driver-is-stub",
        .summary = text("{} is the toolkit's stub for linking, not a driver", driver->path),
        .evidence = {"it was chosen because " + whyChosen(*driver)},
        .fixes = {removal.empty() ? text("Take {} off the search path", folder) : removal}};
}

std::optional<Finding> checkOneToolkit(const DependencyTree& tree) {
    Strings roots;
    Strings evidence;
    for (const Dependency& library : tree.libraries) {
        if (!library.missing() && belongsToToolkit(library.name)) {
            system::addOnce(roots,
                            system::cudaRootOf(system::parentOf(system::realPath(library.path))));
            evidence.push_back(text("{}, because {}", library.path, whyChosen(library)));
        }
    }
    if (roots.size() < 2) {
        return std::nullopt;
    }
    return Finding{.cause = "toolkit-mixed",
                   .certainty = Certainty::Likely,
                   .summary = "its CUDA libraries come from " + system::join(roots, " and "),
                   .evidence = evidence,
                   .fixes = {"Leave only one of these installs on LD_LIBRARY_PATH"}};
}

}  // namespace

std::optional<int> cudaMajorOf(const std::string& libraryName) {
    const Strings parts = system::split(libraryName, ".");
    if (parts.size() < 3 || parts[1] != "so") {
        return std::nullopt;
    }
    // Python wheels rename their copies, as in libcudart-09529672.so.12.
    const std::string stem = system::split(parts[0], "-").front();
    const int64_t number = system::parseInteger(parts[2]).value_or(0);
    if (number < 1 || number > 99) {
        return std::nullopt;
    }
    for (const char* name : {"libcudart", "libnvrtc", "libcublas", "libcublasLt", "libnvJitLink"}) {
        if (stem == name) {
            return number;
        }
    }
    return stem == "libcufft" && number > 10 ? std::optional<int>(number + 1) : std::nullopt;
}

void checkCudaNeeds(const DependencyTree& tree, Status& status) {
    if (const auto stub = checkStub(tree)) {
        status.blockers.push_back(*stub);
    }
    if (const auto mixed = checkOneToolkit(tree)) {
        status.warnings.push_back(*mixed);
    }
    const Dependency& newest =
        *std::max_element(tree.libraries.begin(), tree.libraries.end(),
                          [](const Dependency& left, const Dependency& right) {
                              return cudaMajorOf(left.name) < cudaMajorOf(right.name);
                          });
    const std::optional<int> major = cudaMajorOf(newest.name);
    if (!major) {
        return;
    }
    const std::optional<DriverAge> driver = cudaDriverAge();
    Component component{.name = "NVIDIA driver"};
    if (!driver) {
        component.cause = "driver-not-found";
    } else if (const auto tooOld = checkDriverAge(*driver, *major, newest.name)) {
        status.blockers.insert(status.blockers.begin(), *tooOld);
        return;
    } else {
        component.available = true;
        component.version = text("{}, for the CUDA {} that is needed", driver->words, *major);
    }
    status.components.push_back(component);
}

}  // namespace anyfire::loader
