#pragma once

#include <anyfire/plugin/math.h>

namespace anyfire::cuda {

/// On cuBLAS, cuSOLVER, cuFFT and cuSPARSE, each loaded at its first use.
extern const afp_math mathTable;

}  // namespace anyfire::cuda
