// NVIDIA's maths libraries, which load on first use.
#pragma once

#include <optional>

#include "cuda/toolkit_choice.hpp"
#include "support/library.hpp"

namespace anyfire::cuda {

/// The chosen install; unless the host program has loaded another's maths libraries under the same
/// sonames. The dynamic loader would bind ours to those, and releases do not mix.
const system::CudaInstall& mathInstallOf(const ToolkitChoice& toolkits);

/// What the files show to be missing, of the library or of those it needs.
std::optional<support::Finding> checkMathFiles(const system::CudaInstall& install,
                                               system::CudaLibrary library);

/// Loads by full path, those it needs first, so that no search path can mix in another install's.
support::Library loadMathLibrary(const system::CudaInstall& install, system::CudaLibrary library);

support::Finding mathLibraryFinding(const system::CudaInstall& install, system::CudaLibrary library,
                                    const std::string& problem);

}  // namespace anyfire::cuda
