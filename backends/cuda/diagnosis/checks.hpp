// From facts to findings. Each list comes deepest first.
#pragma once

#include "cuda/diagnosis/facts.hpp"
#include "gpu/device.hpp"
#include "gpu/shared_checks.hpp"

namespace anyfire::cuda {

/// Why no copy of the driver loads, and which copies were passed over.
gpu::Findings checkDriverFiles(const Facts& facts);

/// Why the driver, once loaded, reaches no GPU. If contact failed, at least one finding blocks.
gpu::Findings checkContact(const Facts& facts);

/// Whether a compiler suits the driver and the GPUs, and what is amiss around it.
gpu::Findings checkToolkits(const Facts& facts);

/// Reports the chosen install's libraries, and gives a finding for each that is missing.
gpu::Findings checkComponents(const Facts& facts, afp_open_depth depth,
                              const support::Report& report);

/// Why a GPU gave no context.
support::Finding explainContextFailure(const Gpu& gpu, CUresult result);

/// Tries whether the driver takes PTX from this compiler.
gpu::Verdict checkPortableKernels(gpu::Device& device, const system::CudaInstall& toolkit);

/// The command that takes a folder off LD_LIBRARY_PATH, or else advice to delete the file.
std::string removalFix(const system::CudaDriverFile& file);

/// `error` is what NVRTC said.
support::Finding builtinsFinding(const system::CudaInstall& install, const std::string& error);

/// What installs a compiler of this major release for any user.
std::string nvrtcInstallFix(int cudaMajor);

}  // namespace anyfire::cuda
