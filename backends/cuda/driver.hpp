// The CUDA driver's functions. Those in the list exist in drivers since CUDA 9, so that one which
// is too old can still be asked what it is.
#pragma once

#include <cuda.h>

#include <string>

#include "support/library.hpp"

// clang-format off
#define ANYFIRE_CUDA_CALLS(X) \
    X(cuInit) X(cuDriverGetVersion) X(cuGetErrorName) X(cuGetErrorString) \
    X(cuDeviceGetCount) X(cuDeviceGet) X(cuDeviceGetName) X(cuDeviceGetAttribute) \
    X(cuDeviceTotalMem) X(cuDevicePrimaryCtxRetain) \
    X(cuCtxGetCurrent) X(cuCtxSetCurrent) X(cuCtxSynchronize) \
    X(cuStreamCreate) X(cuStreamSynchronize) X(cuStreamWaitEvent) \
    X(cuEventCreate) X(cuEventRecord) X(cuEventQuery) X(cuEventSynchronize) X(cuEventDestroy) \
    X(cuMemAlloc) X(cuMemFree) X(cuMemHostAlloc) X(cuMemFreeHost) \
    X(cuMemcpyHtoDAsync) X(cuMemcpyDtoHAsync) X(cuMemcpyDtoDAsync) X(cuMemsetD8Async) \
    X(cuPointerGetAttributes) \
    X(cuModuleLoadData) X(cuModuleUnload) X(cuModuleGetFunction) \
    X(cuFuncGetAttribute) X(cuFuncSetAttribute) \
    X(cuLaunchKernel)
// clang-format on

namespace anyfire::cuda {

struct Driver {
    support::Library library;
    ANYFIRE_CUDA_CALLS(ANYFIRE_NEED)
    // Since CUDA 11.8, as are the devices that they are used for.
    ANYFIRE_WANT(cuLaunchKernelEx)
    ANYFIRE_WANT(cuOccupancyMaxActiveClusters)
    /// Since CUDA 12.4, and so not in every cuda.h.
    using GetParamInfo = CUresult (*)(CUfunction, size_t index, size_t* offset, size_t* size);
    GetParamInfo cuFuncGetParamInfo = library.find<GetParamInfo>("cuFuncGetParamInfo");

    /// Such as "CUDA_ERROR_NO_DEVICE (100): no CUDA-capable device is detected".
    std::string describe(CUresult result) const;
};

/// Makes `started` the process's driver, for good.
void adoptDriver(const Driver& started);
bool hasDriver();

/// Only for use once hasDriver(), which holds whenever a device is open.
const Driver& driver();

[[noreturn]] void fail(CUresult result, const char* call);

/// Throws a support::Failure that tells running out of memory and a lost device from other errors.
inline void check(CUresult result, const char* call) {
    if (result != CUDA_SUCCESS) {
        fail(result, call);
    }
}

}  // namespace anyfire::cuda
