#include "cuda/math/math.hpp"

#include "cuda/math/routines.hpp"
#include "gpu/convolution.hpp"

namespace anyfire::cuda {

using support::slot;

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
    .gemm = slot<gemm>,
    .solve_triangular = slot<solveTriangular>,
    .lu = slot<lu>,
    .solve_lu = slot<solveLu>,
    .qr = slot<qr>,
    .form_q = slot<formQ>,
    .cholesky = slot<cholesky>,
    .svd = slot<svd>,
    .fft = slot<fft>,
    .convolve = slot<gpu::convolve>,
    .csr_product = slot<csrProduct>,
};

}  // namespace anyfire::cuda
