#pragma once

#include <CL/cl.h>

#include "gpu/open_device.hpp"

namespace anyfire::opencl {

/// Gives the device a context and a queue of its own.
std::unique_ptr<gpu::OpenDevice> makeDevice(cl_device_id id, const afp_host& host);

}  // namespace anyfire::opencl
