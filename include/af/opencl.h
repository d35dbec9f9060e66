/* The OpenCL backend's own handles, for programs that mix their OpenCL code with arrays. Each
 * function fails with AF_ERR_NOT_SUPPORTED unless OpenCL is the active backend. */
#ifndef AF_OPENCL_H
#define AF_OPENCL_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif

#include <CL/cl.h>
#include <af/defines.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    AFCL_DEVICE_TYPE_CPU = CL_DEVICE_TYPE_CPU,
    AFCL_DEVICE_TYPE_GPU = CL_DEVICE_TYPE_GPU,
    AFCL_DEVICE_TYPE_ACC = CL_DEVICE_TYPE_ACCELERATOR,
    AFCL_DEVICE_TYPE_UNKNOWN = -1
} afcl_device_type;

typedef enum {
    AFCL_PLATFORM_AMD = 0,
    AFCL_PLATFORM_APPLE = 1,
    AFCL_PLATFORM_INTEL = 2,
    AFCL_PLATFORM_NVIDIA = 3,
    AFCL_PLATFORM_BEIGNET = 4,
    AFCL_PLATFORM_POCL = 5,
    AFCL_PLATFORM_UNKNOWN = -1
} afcl_platform;

/* Those of the active device. They last as long as the process; with `retain`, the caller gets a
 * reference of its own to release. The queue is in order, and all of the device's work runs on it.
 */
AFAPI af_err afcl_get_context(cl_context* ctx, const bool retain);
AFAPI af_err afcl_get_queue(cl_command_queue* queue, const bool retain);
AFAPI af_err afcl_get_device_id(cl_device_id* id);
AFAPI af_err afcl_get_device_type(afcl_device_type* res);
AFAPI af_err afcl_get_platform(afcl_platform* res);

/* As af_set_device, by OpenCL's handle. */
AFAPI af_err afcl_set_device_id(cl_device_id id);

/* Each device has one context, which AnyFire makes. These take that context, and refuse any other
 * with AF_ERR_NOT_SUPPORTED. */
AFAPI af_err afcl_add_device_context(cl_device_id dev, cl_context ctx, cl_command_queue que);
AFAPI af_err afcl_set_device_context(cl_device_id dev, cl_context ctx);
AFAPI af_err afcl_delete_device_context(cl_device_id dev, cl_context ctx);

#ifdef __cplusplus
}

#include <af/array.h>
#include <af/util.h>

#include <af/dim4.hpp>
#include <anyfire/check.hpp>

namespace afcl {

typedef afcl_device_type deviceType;
typedef afcl_platform platform;

inline cl_context getContext(bool retain = false) {
    cl_context context = nullptr;
    anyfire::detail::check(afcl_get_context(&context, retain));
    return context;
}

inline cl_command_queue getQueue(bool retain = false) {
    cl_command_queue queue = nullptr;
    anyfire::detail::check(afcl_get_queue(&queue, retain));
    return queue;
}

inline cl_device_id getDeviceId() {
    cl_device_id id = nullptr;
    anyfire::detail::check(afcl_get_device_id(&id));
    return id;
}

inline deviceType getDeviceType() {
    deviceType type = AFCL_DEVICE_TYPE_UNKNOWN;
    anyfire::detail::check(afcl_get_device_type(&type));
    return type;
}

inline platform getPlatform() {
    platform vendor = AFCL_PLATFORM_UNKNOWN;
    anyfire::detail::check(afcl_get_platform(&vendor));
    return vendor;
}

inline void setDeviceId(cl_device_id id) { anyfire::detail::check(afcl_set_device_id(id)); }

inline void addDevice(cl_device_id dev, cl_context ctx, cl_command_queue que) {
    anyfire::detail::check(afcl_add_device_context(dev, ctx, que));
}

inline void setDevice(cl_device_id dev, cl_context ctx) {
    anyfire::detail::check(afcl_set_device_context(dev, ctx));
}

inline void deleteDevice(cl_device_id dev, cl_context ctx) {
    anyfire::detail::check(afcl_delete_device_context(dev, ctx));
}

/// An array over a buffer of getContext(). It takes over the caller's reference to the buffer, or
/// with `retain` gets one of its own.
inline af::array array(af::dim4 idims, cl_mem buf, af::dtype type, bool retain = false) {
    cl_context owner = nullptr;
    size_t bytes = 0;
    clGetMemObjectInfo(buf, CL_MEM_CONTEXT, sizeof(cl_context), &owner, nullptr);
    clGetMemObjectInfo(buf, CL_MEM_SIZE, sizeof bytes, &bytes, nullptr);
    if (owner != getContext()) {
        throw af::exception(AF_ERR_ARG, "afcl::array: the buffer is not of afcl::getContext()");
    }
    if (static_cast<size_t>(idims.elements()) > bytes / af::getSizeOf(type)) {
        throw af::exception(AF_ERR_SIZE, "afcl::array: the buffer is too small for that shape");
    }
    af_array handle = nullptr;
    anyfire::detail::check(af_device_array(&handle, buf, 4, idims.get(), type));
    if (retain) {
        clRetainMemObject(buf);
    }
    return af::array(handle);
}

inline af::array array(dim_t dim0, cl_mem buf, af::dtype type, bool retain = false) {
    return afcl::array(af::dim4(dim0), buf, type, retain);
}

inline af::array array(dim_t dim0, dim_t dim1, cl_mem buf, af::dtype type, bool retain = false) {
    return afcl::array(af::dim4(dim0, dim1), buf, type, retain);
}

inline af::array array(dim_t dim0, dim_t dim1, dim_t dim2, cl_mem buf, af::dtype type,
                       bool retain = false) {
    return afcl::array(af::dim4(dim0, dim1, dim2), buf, type, retain);
}

inline af::array array(dim_t dim0, dim_t dim1, dim_t dim2, dim_t dim3, cl_mem buf, af::dtype type,
                       bool retain = false) {
    return afcl::array(af::dim4(dim0, dim1, dim2, dim3), buf, type, retain);
}

}  // namespace afcl
#endif

#endif
