#include "cuda/math/math.hpp"

#include "cuda/math/routines.hpp"
#include "gpu/convolution.hpp"
#include "support/library_calls.hpp"

namespace anyfire::cuda {

using support::slot;
using support::vendorSlot;

cudaDataType dataTypeOf(afp_type type) {
    switch (type) {
        case AFP_F16: return CUDA_R_16F;
        case AFP_F32: return CUDA_R_32F;
        case AFP_F64: return CUDA_R_64F;
        case AFP_C32: return CUDA_C_32F;
        case AFP_C64: return CUDA_C_64F;
        default: support::decline("NVIDIA's libraries take floating types only");
    }
}

const afp_math mathTable = {
    .size = sizeof(afp_math),
    .gemm = vendorSlot<gemm>,
    .solve_triangular = vendorSlot<solveTriangular>,
    .lu = vendorSlot<lu>,
    .solve_lu = vendorSlot<solveLu>,
    .qr = vendorSlot<qr>,
    .form_q = vendorSlot<formQ>,
    .cholesky = vendorSlot<cholesky>,
    .svd = vendorSlot<svd>,
    .fft = vendorSlot<fft>,
    .convolve = slot<gpu::convolve>,
    .csr_product = vendorSlot<csrProduct>,
};

}  // namespace anyfire::cuda
