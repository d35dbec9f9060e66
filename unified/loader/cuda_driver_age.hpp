// Whether NVIDIA's driver could run someone else's CUDA code.
#pragma once

#include <anyfire/status_data.hpp>
#include <optional>
#include <string>

namespace anyfire::loader {

struct DriverAge {
    int cudaMajor;  ///< the newest that it runs
    std::string words;
};

/// From its files, or else from the probe. Nothing if there is no driver, or it does not tell.
std::optional<DriverAge> cudaDriverAge();

/// `user` is what needs that release of CUDA.
std::optional<Finding> checkDriverAge(const DriverAge& driver, int cudaMajor,
                                      const std::string& user);

}  // namespace anyfire::loader
