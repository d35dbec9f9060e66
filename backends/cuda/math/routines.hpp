// The slots of the table, which throw support::Failure, and what they share.
#pragma once

#include <library_types.h>

#include <algorithm>
#include <mutex>

#include "cuda/native.hpp"
#include "gpu/context.hpp"
#include "gpu/open_device.hpp"
#include "support/math_calls.hpp"
#include "support/per_device.hpp"

namespace anyfire::cuda {

void gemm(afp_device* device, const afp_gemm* request);
void solveTriangular(afp_device* device, const afp_triangular_solve* request);

void lu(afp_device* device, const afp_matrix* matrix, afp_pointer pivots);
void solveLu(afp_device* device, const afp_matrix* factors, afp_pointer pivots,
             const afp_matrix* right);
void qr(afp_device* device, const afp_matrix* matrix, afp_pointer tau);
void formQ(afp_device* device, const afp_matrix* matrix, int64_t reflectors, afp_pointer tau);
void cholesky(afp_device* device, const afp_matrix* matrix, int32_t isUpper, int32_t* badMinor);
void svd(afp_device* device, const afp_svd* request);

void fft(afp_device* device, const afp_fft* request);
void csrProduct(afp_device* device, const afp_csr_product* request);

cudaDataType dataTypeOf(afp_type type);

inline gpu::Scratch scratchOn(afp_device* device, size_t bytes) {
    return {gpu::OpenDevice::from(device), bytes};
}

/// The libraries lay a matrix's columns along a grid's second dimension, which holds 65,535 groups.
/// Past that, cuSPARSE 13.0 writes no product and reports success, and cuBLAS 12.0 fails to solve.
constexpr int64_t panelColumns = 1 << 18;

/// Up to panelColumns columns, from `first` on.
inline afp_matrix panelAt(afp_matrix matrix, int64_t first) {
    matrix.data.offset += first * matrix.rows;
    matrix.columns = std::min(panelColumns, matrix.columns - first);
    return matrix;
}

/// Sole use of the device's one Session, with its context current. One call of a library may queue
/// several kernels that share the handle's workspace, so two calls must not interleave.
template <class Session>
class Turn {
  public:
    explicit Turn(afp_device* device)
        : context_(device), shared_(support::perDevice<Shared>(device)), lock_(shared_.mutex) {}

    Session* operator->() const { return &shared_.session; }

  private:
    struct Shared {
        explicit Shared(afp_device* device) : session(device) {}

        std::mutex mutex;
        Session session;
    };

    ContextScope context_;
    Shared& shared_;
    std::lock_guard<std::mutex> lock_;
};

}  // namespace anyfire::cuda
