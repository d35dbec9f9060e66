#include "cuda/math/math.hpp"

#include "cuda/math/routines.hpp"
#include "gpu/convolution.hpp"
#include "support/library_calls.hpp"

namespace anyfire::cuda {

namespace {

/// The libraries have no status for a lost device, so the driver is asked after any failure.
template <auto routine, class... Arguments>
void noticingLoss(afp_device* device, Arguments... arguments) {
    try {
        routine(device, arguments...);
    } catch (const support::Failure& failure) {
        if (failure.result() == AFP_FAILED) {
            gpu::OpenDevice::from(device).synchronize();
        }
        throw;
    }
}

template <auto routine, class... Arguments>
afp_result librarySlot(afp_device* device, Arguments... arguments) {
    return support::vendorSlot<noticingLoss<routine, Arguments...>>(device, arguments...);
}

}  // namespace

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
    .gemm = librarySlot<gemm>,
    .solve_triangular = librarySlot<solveTriangular>,
    .lu = librarySlot<lu>,
    .solve_lu = librarySlot<solveLu>,
    .qr = librarySlot<qr>,
    .form_q = librarySlot<formQ>,
    .cholesky = librarySlot<cholesky>,
    .svd = librarySlot<svd>,
    .fft = librarySlot<fft>,
    .convolve = support::slot<gpu::convolve>,
    .csr_product = librarySlot<csrProduct>,
};

}  // namespace anyfire::cuda
