#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <cufft.h>
#include <cusolverDn.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "cases.hpp"

namespace anyfire::bench {
namespace {

/// Success is 0 in all of NVIDIA's libraries.
void check(int status) {
    if (status != 0) {
        throw std::runtime_error("a CUDA call gave status " + std::to_string(status));
    }
}

void finish() { check(cudaDeviceSynchronize()); }

Call matmul(const float* left, const float* right, float* product, int order) {
    cublasHandle_t made = nullptr;
    check(cublasCreate(&made));
    const std::shared_ptr<cublasContext> handle(made, cublasDestroy);
    return [=] {
        const float one = 1;
        const float zero = 0;
        check(cublasSgemm(handle.get(), CUBLAS_OP_N, CUBLAS_OP_N, order, order, order, &one, left,
                          order, right, order, &zero, product, order));
    };
}

std::shared_ptr<void> deviceMemory(size_t bytes) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes));
    return {memory, cudaFree};
}

Call lu(const float* matrix, float* factors, int* pivots, int order) {
    cusolverDnHandle_t made = nullptr;
    check(cusolverDnCreate(&made));
    const std::shared_ptr<cusolverDnContext> handle(made, cusolverDnDestroy);
    int count = 0;
    check(cusolverDnSgetrf_bufferSize(made, order, order, factors, order, &count));
    const auto work = deviceMemory(sizeof(float) * count);
    const auto info = deviceMemory(sizeof(int));
    return [=] {
        check(cudaMemcpyAsync(factors, matrix, sizeof(float) * order * order,
                              cudaMemcpyDeviceToDevice));
        check(cusolverDnSgetrf(handle.get(), order, order, factors, order,
                               static_cast<float*>(work.get()), pivots,
                               static_cast<int*>(info.get())));
    };
}

Call fft2(void* signal, void* spectrum, int side) {
    const std::shared_ptr<cufftHandle> plan(new cufftHandle{}, [](const cufftHandle* old) {
        cufftDestroy(*old);
        delete old;
    });
    check(cufftPlan2d(plan.get(), side, side, CUFFT_C2C));
    return [=] {
        check(cufftExecC2C(*plan, static_cast<cufftComplex*>(signal),
                           static_cast<cufftComplex*>(spectrum), CUFFT_FORWARD));
    };
}

}  // namespace
}  // namespace anyfire::bench

int main(int argc, char** argv) {
    using namespace anyfire::bench;
    return run(argc, argv, {AF_BACKEND_CUDA, finish, matmul, lu, fft2, {8, 64, 512, 4096}});
}
