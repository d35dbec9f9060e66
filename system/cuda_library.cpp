#include "system/cuda_library.hpp"

#include "system/text.hpp"

namespace anyfire::system {
namespace {

struct Names {
    const char* title;
    const char* stem;
    const char* package;
};

// In the order of CudaLibrary.
constexpr Names names[] = {
    {"NVRTC", "nvrtc", "nvidia-cuda-nvrtc"},
    {"NVVM", "nvvm", "nvidia-nvvm"},
    {"nvJitLink", "nvJitLink", "nvidia-nvjitlink"},
    {"cuBLASLt", "cublasLt", "nvidia-cublas"},
    {"cuBLAS", "cublas", "nvidia-cublas"},
    {"cuFFT", "cufft", "nvidia-cufft"},
    {"cuSPARSE", "cusparse", "nvidia-cusparse"},
    {"cuSOLVER", "cusolver", "nvidia-cusolver"},
    {"CUDA runtime", "cudart", "nvidia-cuda-runtime"},
};

const Names& namesOf(CudaLibrary library) { return names[static_cast<int>(library)]; }

std::string sonameVersion(CudaLibrary library, int cudaMajor) {
    switch (library) {
        case CudaLibrary::Nvrtc: return cudaMajor == 11 ? "11.2" : text("{}", cudaMajor);
        case CudaLibrary::Cudart: return cudaMajor == 11 ? "11.0" : text("{}", cudaMajor);
        case CudaLibrary::Nvvm: return "4";
        case CudaLibrary::Cufft: return text("{}", cudaMajor - 1);
        case CudaLibrary::Cusolver: return cudaMajor == 11 ? "11" : text("{}", cudaMajor - 1);
        case CudaLibrary::Cusparse: return cudaMajor == 11 ? "11" : "12";
        default: return text("{}", cudaMajor);
    }
}

}  // namespace

const char* titleOf(CudaLibrary library) { return namesOf(library).title; }

std::string sonameOf(CudaLibrary library, int cudaMajor) {
    return text("lib{}.so.{}", namesOf(library).stem, sonameVersion(library, cudaMajor));
}

std::string pipPackageOf(CudaLibrary library, int cudaMajor) {
    if (cudaMajor >= 13) {
        return namesOf(library).package;
    }
    const char* package =
        library == CudaLibrary::Nvvm ? "nvidia-cuda-nvcc" : namesOf(library).package;
    return text("{}-cu{}", package, cudaMajor);
}

}  // namespace anyfire::system
