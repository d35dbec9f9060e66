// The CUDA driver's functions. All of them exist in drivers since CUDA 11.
#pragma once

#include <cuda.h>

#include <string>

#include "support/library.hpp"

// clang-format off
#define ANYFIRE_CUDA_CALLS(X) \
    X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) X(cuGetErrorString) \
    X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute) \
    X(cuDeviceTotalMem) X(cuDevicePrimaryCtxRetain) \
    X(cuCtxGetCurrent) X(cuCtxSetCurrent) \
    X(cuStreamCreate) X(cuStreamSynchronize) X(cuStreamWaitEvent) \
    X(cuEventCreate) X(cuEventRecord) X(cuEventSynchronize) X(cuEventDestroy) \
    X(cuMemAlloc) X(cuMemFree) X(cuMemGetInfo) X(cuMemHostAlloc) X(cuMemFreeHost) \
    X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) X(cuMemcpyDtoDAsync) X(cuMemsetD8Async) \
    X(cuPointerGetAttribute) \
    X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) \
    X(cuFuncGetAttribute) X(cuFuncSetAttribute) X(cuOccupancyMaxActiveBlocksPerMultiprocessor) \
    X(cuLaunchKernel)
// clang-format on

namespace anyfire::cuda {

struct Driver {
    support::Library library;
    ANYFIRE_CUDA_CALLS(ANYFIRE_NEED)

    /// Such as "CUDA_ERROR_NO_DEVICE (100): no CUDA-capable device is detected".
    std::string describe(CUresult result) const;
};

/// The driver that was started. Only for use once a device is open.
const Driver& driver();

[[noreturn]] void fail(CUresult result, const char* call);

/// Throws a support::Failure that tells running out of memory and a lost device from other errors.
inline void check(CUresult result, const char* call) {
    if (result != CUDA_SUCCESS) {
        fail(result, call);
    }
}

}  // namespace anyfire::cuda
