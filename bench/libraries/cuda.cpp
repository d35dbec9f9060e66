#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cufft.h>
#include <cusolverDn.h>
#include <cusparse.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "cases.hpp"

namespace anyfire::bench {
namespace {

constexpr float one = 1;
constexpr float zero = 0;

/// Success is 0 in all of NVIDIA's libraries.
void check(int status) {
    if (status != 0) {
        throw std::runtime_error("a CUDA call gave status " + std::to_string(status));
    }
}

template <class T>
std::shared_ptr<T> deviceMemory(size_t count) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, count * sizeof(T)));
    return {static_cast<T*>(memory), cudaFree};
}

struct Session {
    Session() {
        check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
        check(cublasCreate(&blas));
        check(cublasSetStream(blas, stream));
        check(cusolverDnCreate(&solver));
        check(cusolverDnSetStream(solver, stream));
        check(cusparseCreate(&sparse));
        check(cusparseSetStream(sparse, stream));
        check(cudaMalloc(reinterpret_cast<void**>(&info), sizeof(int)));
    }

    void copy(float* target, const float* source, size_t count) const {
        check(cudaMemcpyAsync(target, source, sizeof(float) * count, cudaMemcpyDeviceToDevice,
                              stream));
    }

    void readInfo() const {
        int value = 0;
        check(cudaMemcpyAsync(&value, info, sizeof value, cudaMemcpyDeviceToHost, stream));
        check(cudaStreamSynchronize(stream));
        check(value);
    }

    cudaStream_t stream = nullptr;
    cublasHandle_t blas = nullptr;
    cusolverDnHandle_t solver = nullptr;
    cusparseHandle_t sparse = nullptr;
    int* info = nullptr;
};

const Session& session() {
    static const Session shared;
    return shared;
}

void finish() { check(cudaDeviceSynchronize()); }

Call gemm(const Product& p) {
    return [p] {
        check(cublasSgemm(session().blas, p.isLeftTransposed ? CUBLAS_OP_T : CUBLAS_OP_N,
                          CUBLAS_OP_N, p.order, p.order, p.order, &one, p.left, p.order, p.right,
                          p.order, &p.beta, p.product, p.order));
    };
}

template <class Routine>
Call onCopy(const Problem& p, int workCount, Routine routine) {
    return [=, work = deviceMemory<float>(workCount)] {
        session().copy(p.factors, p.matrix, p.order * p.order);
        routine(session(), work.get());
    };
}

Call lu(const Problem& p) {
    int count = 0;
    check(cusolverDnSgetrf_bufferSize(session().solver, p.order, p.order, p.factors, p.order,
                                      &count));
    return onCopy(p, count, [p](const Session& s, float* work) {
        check(cusolverDnSgetrf(s.solver, p.order, p.order, p.factors, p.order, work, p.pivots,
                               s.info));
    });
}

Call solve(const Problem& p) {
    return [p, factorise = lu(p)] {
        session().copy(p.column, p.right, p.order);
        factorise();
        check(cusolverDnSgetrs(session().solver, CUBLAS_OP_N, p.order, 1, p.factors, p.order,
                               p.pivots, p.column, p.order, session().info));
    };
}

Call cholesky(const Problem& p) {
    int count = 0;
    check(cusolverDnSpotrf_bufferSize(session().solver, CUBLAS_FILL_MODE_UPPER, p.order, p.factors,
                                      p.order, &count));
    return onCopy(p, count, [p, count](const Session& s, float* work) {
        check(cusolverDnSpotrf(s.solver, CUBLAS_FILL_MODE_UPPER, p.order, p.factors, p.order, work,
                               count, s.info));
        s.readInfo();
    });
}

Call qr(const Problem& p) {
    int count = 0;
    check(cusolverDnSgeqrf_bufferSize(session().solver, p.order, p.order, p.factors, p.order,
                                      &count));
    return onCopy(p, count, [p, count](const Session& s, float* work) {
        check(cusolverDnSgeqrf(s.solver, p.order, p.order, p.factors, p.order, p.column, work,
                               count, s.info));
    });
}

Call svd(const Problem& p) {
    int count = 0;
    check(cusolverDnSgesvd_bufferSize(session().solver, p.order, p.order, &count));
    return onCopy(p, count + p.order, [p, count](const Session& s, float* work) {
        check(cusolverDnSgesvd(s.solver, 'A', 'A', p.order, p.order, p.factors, p.order, p.column,
                               p.u, p.order, p.vt, p.order, work, count, work + count, s.info));
        s.readInfo();
    });
}

Call fft2(void* signal, void* spectrum, int side) {
    const std::shared_ptr<cufftHandle> plan(new cufftHandle{}, [](const cufftHandle* old) {
        cufftDestroy(*old);
        delete old;
    });
    check(cufftPlan2d(plan.get(), side, side, CUFFT_C2C));
    check(cufftSetStream(*plan, session().stream));
    return [=] {
        check(cufftExecC2C(*plan, static_cast<cufftComplex*>(signal),
                           static_cast<cufftComplex*>(spectrum), CUFFT_FORWARD));
    };
}

std::shared_ptr<cusparseDnVecDescr> describe(float* column, int length) {
    cusparseDnVecDescr_t made = nullptr;
    check(cusparseCreateDnVec(&made, length, column, CUDA_R_32F));
    return {made, cusparseDestroyDnVec};
}

Call csrProduct(const SparseProduct& p) {
    cusparseSpMatDescr_t made = nullptr;
    check(cusparseCreateCsr(&made, p.order, p.order, p.valueCount, p.rowStarts, p.columnIndices,
                            p.values, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                            CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F));
    const std::shared_ptr<cusparseSpMatDescr> matrix(made, cusparseDestroySpMat);
    const auto right = describe(p.right, p.order);
    const auto product = describe(p.product, p.order);
    const auto call = [=](auto function, auto* last) {
        check(function(session().sparse, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix.get(),
                       right.get(), &zero, product.get(), CUDA_R_32F, CUSPARSE_SPMV_ALG_DEFAULT,
                       last));
    };
    size_t bytes = 0;
    call(cusparseSpMV_bufferSize, &bytes);
    return [call, work = deviceMemory<char>(bytes)] { call(cusparseSpMV, work.get()); };
}

}  // namespace
}  // namespace anyfire::bench

int main(int argc, char** argv) {
    using namespace anyfire::bench;
    return run(
        argc, argv,
        {AF_BACKEND_CUDA, 4096, finish, gemm, lu, solve, cholesky, qr, svd, fft2, csrProduct});
}
