/* The CUDA backend's own handles, for programs that mix their CUDA code with arrays. Each function
 * fails with AF_ERR_NOT_SUPPORTED unless CUDA is the active backend. */
#ifndef AF_CUDA_H
#define AF_CUDA_H

#include <af/defines.h>
#include <af/exception.h>

#ifdef __NVCC__
#include <cublas_v2.h>
#include <cuda.h>
#include <cuda_runtime.h>
#elif defined(AF_DEFINE_CUDA_TYPES)
typedef enum { CUBLAS_DEFAULT_MATH = 0, CUBLAS_TENSOR_OP_MATH = 1 } cublasMath_t;
#endif

#if !defined(__DRIVER_TYPES_H__)
typedef struct CUstream_st* cudaStream_t;
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* The one stream that all of device `id`'s work runs on. It lasts as long as the process. */
AFAPI af_err afcu_get_stream(cudaStream_t* stream, int id);

/* The number by which CUDA knows device `id`, as cudaSetDevice takes it. */
AFAPI af_err afcu_get_native_id(int* nativeid, int id);

/* As af_set_device, by CUDA's number. */
AFAPI af_err afcu_set_native_id(int nativeid);

#if defined(CUBLAS_API_H_) || defined(AF_DEFINE_CUDA_TYPES)
/* Takes the modes that only permit tensor cores. Products keep their type's precision in each. */
AFAPI af_err afcu_cublasSetMathMode(cublasMath_t mode);
#endif

#ifdef __cplusplus
}

#include <anyfire/check.hpp>

namespace afcu {

inline cudaStream_t getStream(int id) {
    cudaStream_t stream = nullptr;
    anyfire::detail::check(afcu_get_stream(&stream, id));
    return stream;
}

inline int getNativeId(int id) {
    int nativeId = 0;
    anyfire::detail::check(afcu_get_native_id(&nativeId, id));
    return nativeId;
}

inline void setNativeId(int nativeId) { anyfire::detail::check(afcu_set_native_id(nativeId)); }

}  // namespace afcu
#endif

#endif
