// The CPU plugin's afp_math, on the system's BLAS, LAPACK and FFTW.
#pragma once

#include <anyfire/plugin/math.h>

#include "support/report.hpp"

namespace anyfire::cpu {

extern const afp_math mathTable;

void reportMathLibraries(const support::Report& report, afp_open_depth depth);

}  // namespace anyfire::cpu
