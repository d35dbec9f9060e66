// What the maths libraries need of an open device. All of it lasts as long as the process.
#pragma once

#include <CL/cl.h>
#include <anyfire/plugin/base.h>

namespace anyfire::opencl {

cl_platform_id platformOf(afp_device* device);
cl_device_id deviceIdOf(afp_device* device);
cl_context contextOf(afp_device* device);

/// The device's one in-order queue.
cl_command_queue queueOf(afp_device* device);

}  // namespace anyfire::opencl
