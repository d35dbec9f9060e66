// NVRTC, the compiler that turns kernel source into code for a GPU.
#pragma once

#include <string>
#include <vector>

#include "system/cuda_installs.hpp"

namespace anyfire::cuda {

/// What kernels are compiled to.
struct Target {
    int architecture = 0;  ///< as in 90
    /// PTX, which the driver finishes: for a GPU newer than the compiler. Otherwise a CUBIN.
    bool isPortable = false;
};

inline constexpr const char* emptyKernelName = "nothing";
inline constexpr const char* emptyKernelSource = "extern \"C\" __global__ void nothing() {}";

/// The architectures that this install's NVRTC compiles for, in rising order. Loads it.
std::vector<int> askArchitectures(const system::CudaInstall& install);

/// Everything besides the source that decides what compile() gives. Loads nothing, so that a
/// program whose kernels are all cached never pays for NVRTC.
std::string compilerIdentity(const system::CudaInstall& install, const Target& target);

/// A failure carries the compiler's whole log.
std::string compile(const system::CudaInstall& install, const Target& target,
                    const std::string& source);

/// Whether such a failure says that NVRTC could not open its builtins.
bool blamesBuiltins(const std::string& failure);

}  // namespace anyfire::cuda
