// From source to binary, and from binary to a kernel that can be launched.
#pragma once

#include "gpu/device.hpp"
#include "opencl/objects.hpp"

namespace anyfire::opencl {

/// Everything besides the source that decides what compile() gives.
std::string compilerIdentity(cl_device_id device);

/// A failure carries the compiler's whole log. With PoCL it is loadKernel() that compiles.
std::string compile(const Queue& queue, const std::string& source);

std::unique_ptr<gpu::Kernel> loadKernel(const Queue& queue, const std::string& binary,
                                        const char* entry);

}  // namespace anyfire::opencl
