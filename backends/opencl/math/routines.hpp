// The slots of the table, which throw support::Failure, and the libraries behind them.
#pragma once

#include "support/math_calls.hpp"
#include "support/report.hpp"

namespace anyfire::opencl {

void gemm(afp_device* device, const afp_gemm* request);
void reportClblast(const support::Report& report, afp_open_depth depth);

void fft(afp_device* device, const afp_fft* request);
void reportVkfft(const support::Report& report);

}  // namespace anyfire::opencl
