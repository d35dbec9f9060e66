// The OpenCL plugin's afp_math. It has no factorisations, so the front runs those on the host.
#pragma once

#include <anyfire/plugin/math.h>

#include "support/report.hpp"

namespace anyfire::opencl {

extern const afp_math mathTable;

void reportMathLibraries(const support::Report& report, afp_open_depth depth);

}  // namespace anyfire::opencl
