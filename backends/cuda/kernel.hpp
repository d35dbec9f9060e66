#pragma once

#include "cuda/context.hpp"
#include "gpu/device.hpp"

namespace anyfire::cuda {

/// `binary` is a CUBIN or PTX.
std::unique_ptr<gpu::Kernel> loadKernel(const Queue& queue, const gpu::Traits& traits,
                                        const std::string& binary, const char* entry);

}  // namespace anyfire::cuda
