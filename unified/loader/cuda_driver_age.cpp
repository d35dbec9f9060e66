#include "loader/cuda_driver_age.hpp"

#include "loader/file_checks.hpp"
#include "loader/install.hpp"
#include "loader/settings.hpp"
#include "system/cuda_driver.hpp"
#include "system/exposure.hpp"
#include "system/process.hpp"
#include "system/text.hpp"

namespace anyfire::loader {

std::optional<DriverAge> cudaDriverAge() {
    if (const auto version = system::installedDriverVersion()) {
        return DriverAge{system::cudaMajorOfDriver(*version), "driver " + *version};
    }
    // On WSL and Jetson no file tells.
    for (const system::CudaDriverFile& driver : system::findCudaDrivers()) {
        if (driver.isStub || system::addedExposureOf({driver.path}) || checkTrust(probePath())) {
            continue;
        }
        const system::Outcome outcome =
            system::run({{probePath(), "--cuda-version", driver.path}, {}, probeDeadline()});
        if (const int64_t number = system::parseInteger(outcome.report).value_or(0); number > 0) {
            return DriverAge{
                static_cast<int>(number / 1000),
                text("the driver {} (CUDA {}.{})", driver.path, number / 1000, number % 1000 / 10)};
        }
    }
    return std::nullopt;
}

std::optional<Finding> checkDriverAge(const DriverAge& driver, int cudaMajor,
                                      const std::string& user) {
    // A driver newer than any that we know of may well run a release that we do not know either.
    const std::string least = system::leastDriverFor(cudaMajor);
    if (driver.cudaMajor >= cudaMajor || least.empty()) {
        return std::nullopt;
    }
    return Finding{
        .cause = "driver-too-old",
        .summary = text("{} needs CUDA {}, and {} runs CUDA {} at most", user, cudaMajor,
                        driver.words, driver.cudaMajor),
        .evidence = {text("CUDA {} needs driver {} or newer; installing its libraries alone would "
                          "not be enough",
                          cudaMajor, least)},
        .fixes = {text("Upgrade NVIDIA's driver to {} or newer, or use a build for CUDA {}", least,
                       driver.cudaMajor)}};
}

}  // namespace anyfire::loader
