#pragma once

#include <anyfire/plugin/math.h>

namespace anyfire::gpu {

/// afp_math::convolve for an OpenDevice. Throws support::Failure.
void convolve(afp_device* device, const afp_convolution* request);

}  // namespace anyfire::gpu
