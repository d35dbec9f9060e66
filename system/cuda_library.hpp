// The libraries of a CUDA toolkit, and what each major release calls them.
#pragma once

#include <string>

namespace anyfire::system {

enum class CudaLibrary {
    Nvrtc,
    Nvvm,
    NvJitLink,
    CublasLt,
    Cublas,
    Cufft,
    Cusparse,
    Cusolver,
    Cudart
};

/// Such as "cuBLAS".
const char* titleOf(CudaLibrary library);

/// Such as "libcufft.so.12" for CUDA 13.
std::string sonameOf(CudaLibrary library, int cudaMajor);

/// The pip package that holds it.
std::string pipPackageOf(CudaLibrary library, int cudaMajor);

}  // namespace anyfire::system
