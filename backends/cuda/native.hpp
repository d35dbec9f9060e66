// What NVIDIA's maths libraries need of an open device. Hold a ContextScope around their calls.
#pragma once

#include "cuda/context.hpp"
#include "support/library.hpp"
#include "system/cuda_library.hpp"

namespace anyfire::cuda {

/// The device's one stream, which lasts as long as the process.
CUstream streamOf(afp_device* device);

/// Loads a library, after those it needs, from the install that NVRTC comes from. Throws
/// Failure(AFP_UNAVAILABLE) with the cause and the fix.
support::Library loadToolkitLibrary(system::CudaLibrary library);

}  // namespace anyfire::cuda
