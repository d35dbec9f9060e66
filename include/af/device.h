/* The active backend's devices, and their memory. */
#ifndef AF_DEVICE_H
#define AF_DEVICE_H

#include <af/defines.h>

AF_BEGIN_C

/* Devices. The active one is chosen per thread; where a call takes a device, -1 means that one. */

AFAPI af_err af_init(void);
AFAPI af_err af_get_device_count(int* count);
AFAPI af_err af_get_device(int* device);
AFAPI af_err af_set_device(int device);
AFAPI af_err af_get_dbl_support(bool* available, int device);
AFAPI af_err af_get_half_support(bool* available, int device);
/* Returns when the device has finished its work. */
AFAPI af_err af_sync(int device);

/* The backend, why it was chosen, and its devices. Free the string with af_free_host. */
AFAPI af_err af_info(void);
AFAPI af_err af_info_string(char** str, bool verbose);
/* The buffers must hold 64, 10, 64 and 10 bytes. */
AFAPI af_err af_device_info(char* name, char* platform, char* toolkit, char* compute);

/* Where compiled kernels are kept. With a null `path`, the getter only sets `*length`. */
AFAPI af_err af_set_kernel_cache_directory(const char* path, int override_env);
AFAPI af_err af_get_kernel_cache_directory(size_t* length, char* path);

/* Raw memory. A device pointer is a cl_mem on OpenCL. */

AFAPI af_err af_alloc_device_v2(void** ptr, dim_t bytes);
AFAPI af_err af_free_device_v2(void* ptr);
AFAPI af_err af_alloc_pinned(void** ptr, dim_t bytes);
AFAPI af_err af_free_pinned(void* ptr);
AFAPI af_err af_alloc_host(void** ptr, dim_t bytes);
AFAPI af_err af_free_host(void* ptr);

/* Arrays and device pointers. A locked buffer is neither reused nor freed until it is unlocked. */

/* The array takes ownership of `data`, unless it has no elements. */
AFAPI af_err af_device_array(af_array* arr, void* data, unsigned ndims, const dim_t* dims,
                             af_dtype type);
/* Gives the array a dense buffer of its own, and locks it. */
AFAPI af_err af_get_device_ptr(void** ptr, af_array arr);
AFAPI af_err af_lock_array(af_array arr);
AFAPI af_err af_unlock_array(af_array arr);
AFAPI af_err af_is_locked_array(bool* locked, af_array arr);

/* The pool. `alloc` counts all that it holds, `lock` the part in use. */

AFAPI af_err af_device_mem_info(size_t* alloc_bytes, size_t* alloc_buffers, size_t* lock_bytes,
                                size_t* lock_buffers);
AFAPI af_err af_print_mem_info(const char* msg, int device);
/* Gives idle buffers back to the device. */
AFAPI af_err af_device_gc(void);
/* Sizes are rounded up to a multiple of the step. */
AFAPI af_err af_set_mem_step_size(size_t bytes);
AFAPI af_err af_get_mem_step_size(size_t* bytes);

AF_DEPRECATED("use af_alloc_device_v2") AFAPI af_err af_alloc_device(void** ptr, dim_t bytes);
AF_DEPRECATED("use af_free_device_v2") AFAPI af_err af_free_device(void* ptr);
AF_DEPRECATED("use af_lock_array") AFAPI af_err af_lock_device_ptr(af_array arr);
AF_DEPRECATED("use af_unlock_array") AFAPI af_err af_unlock_device_ptr(af_array arr);

AF_END_C

#ifdef __cplusplus
namespace af {

AFAPI int getDeviceCount();
AFAPI int getDevice();
AFAPI void setDevice(int device);
AFAPI bool isDoubleAvailable(int device);
AFAPI bool isHalfAvailable(int device);
AFAPI void sync(int device = -1);

AFAPI void info();
/* Free the result with freeHost. */
AFAPI const char* infoString(bool verbose = false);
AFAPI void deviceInfo(char* name, char* platform, char* toolkit, char* compute);

AFAPI void* allocV2(size_t bytes);
AFAPI void freeV2(const void* ptr);

AFAPI void* pinned(size_t elements, dtype type);
template <typename T>
AFAPI T* pinned(size_t elements);
AFAPI void freePinned(const void* ptr);

AFAPI void* allocHost(size_t elements, dtype type);
template <typename T>
AFAPI T* allocHost(size_t elements);
AFAPI void freeHost(const void* ptr);

AFAPI void deviceMemInfo(size_t* alloc_bytes, size_t* alloc_buffers, size_t* lock_bytes,
                         size_t* lock_buffers);
AFAPI void printMemInfo(const char* msg = nullptr, int device = -1);
AFAPI void deviceGC();
AFAPI void setMemStepSize(size_t bytes);
AFAPI size_t getMemStepSize();

AF_DEPRECATED("use af::allocV2") AFAPI void* alloc(size_t elements, dtype type);
template <typename T>
AF_DEPRECATED("use af::allocV2")
AFAPI T* alloc(size_t elements);
AF_DEPRECATED("use af::freeV2") AFAPI void free(const void* ptr);

}  // namespace af
#endif

#endif
