// NVIDIA's maths libraries, which load on first use.
#pragma once

#include <optional>

#include "cuda/toolkit_choice.hpp"
#include "support/library.hpp"

namespace anyfire::cuda {

/// The chosen install; unless the host program has loaded another's maths libraries under the same
/// sonames. The dynamic loader would bind ours to those, and releases do not mix.
const system::CudaInstall& mathInstallOf(const ToolkitChoice& toolkits);

/// What adds these libraries to the install, in the way that it was installed. For Cudart, that
/// includes the headers.
std::string installFix(const system::CudaInstall& install,
                       const std::vector<system::CudaLibrary>& libraries, bool reinstall = false);

struct MathProblem {
    system::CudaLibrary library;
    std::string words;
    std::string fix;  ///< empty if it only needs installing
};

/// What the files show to be wrong, with the library or with those it needs.
std::optional<MathProblem> checkMathFiles(const system::CudaInstall& install,
                                          system::CudaLibrary library);

/// Loads by full path, those it needs first, so that no search path can mix in another install's.
support::Library loadMathLibrary(const system::CudaInstall& install, system::CudaLibrary library);

/// One warning for all of them.
support::Finding mathLibraryFinding(const system::CudaInstall& install,
                                    const std::vector<MathProblem>& problems);

}  // namespace anyfire::cuda
