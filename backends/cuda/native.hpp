// What NVIDIA's maths libraries need of an open device.
#pragma once

#include <anyfire/plugin/base.h>
#include <cuda.h>

#include "support/library.hpp"
#include "system/cuda_library.hpp"

namespace anyfire::cuda {

/// The device's one stream, which lasts as long as the process.
CUstream streamOf(afp_device* device);

const afp_host& hostOf(afp_device* device);

/// Makes the device's primary context current, and afterwards puts back any other that the host
/// program had. Throws if the device is lost or the process has forked.
class ContextScope {
  public:
    explicit ContextScope(afp_device* device);
    ~ContextScope();
    ContextScope(const ContextScope&) = delete;
    ContextScope& operator=(const ContextScope&) = delete;

  private:
    CUcontext displaced_ = nullptr;
};

/// Loads a library, after those it needs, from the install that NVRTC comes from. Throws
/// Failure(AFP_UNAVAILABLE) with the cause and the fix.
support::Library loadToolkitLibrary(system::CudaLibrary library);

}  // namespace anyfire::cuda
