// The slots of the table, which throw support::Failure, and the libraries behind them.
#pragma once

#include "support/math_calls.hpp"
#include "support/report.hpp"

namespace anyfire::cpu {

void gemm(afp_device* device, const afp_gemm* request);
void solveTriangular(afp_device* device, const afp_triangular_solve* request);
void reportBlas(const support::Report& report, afp_open_depth depth);

void lu(afp_device* device, const afp_matrix* matrix, afp_pointer pivots);
void solveLu(afp_device* device, const afp_matrix* factors, afp_pointer pivots,
             const afp_matrix* right);
void qr(afp_device* device, const afp_matrix* matrix, afp_pointer tau);
void formQ(afp_device* device, const afp_matrix* matrix, int64_t reflectors, afp_pointer tau);
void cholesky(afp_device* device, const afp_matrix* matrix, int32_t isUpper, int32_t* badMinor);
void svd(afp_device* device, const afp_svd* request);
void reportLapack(const support::Report& report, afp_open_depth depth);

void fft(afp_device* device, const afp_fft* request);
void reportFftw(const support::Report& report, afp_open_depth depth);

void convolve(afp_device* device, const afp_convolution* request);
void csrProduct(afp_device* device, const afp_csr_product* request);

}  // namespace anyfire::cpu
