#pragma once

#include "cuda/context.hpp"
#include "cuda/nvrtc.hpp"
#include "gpu/open_device.hpp"

namespace anyfire::cuda {

int attributeOf(int ordinal, CUdevice_attribute which);

/// `context` is the device's primary one, which PyTorch, CuPy and the CUDA runtime also use, so
/// that memory and streams pass freely between them and us.
std::unique_ptr<gpu::OpenDevice> makeDevice(int ordinal, CUcontext context,
                                            const system::CudaInstall& toolkit,
                                            const Target& target, const afp_host& host);

}  // namespace anyfire::cuda
