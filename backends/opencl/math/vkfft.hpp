// VkFFT's one header, made fit for a plugin that links no ICD loader and lives in another's
// process.
#pragma once

#include <locale.h>

#include "opencl/api.hpp"

namespace anyfire::opencl {

/// clGetDeviceInfo, with the limits of a CPU lowered to those of a small GPU.
cl_int deviceInfoForVkfft(cl_device_id device, cl_device_info name, size_t size, void* value,
                          size_t* sizeNeeded);

}  // namespace anyfire::opencl

/// Calls an OpenCL function through the table of the object that it takes first.
#define ANYFIRE_THROUGH_TABLE(function, object, ...) \
    anyfire::opencl::api(object).function(object __VA_OPT__(, ) __VA_ARGS__)

#define clBuildProgram(...) ANYFIRE_THROUGH_TABLE(clBuildProgram, __VA_ARGS__)
#define clCreateBuffer(...) ANYFIRE_THROUGH_TABLE(clCreateBuffer, __VA_ARGS__)
#define clCreateCommandQueue(...) ANYFIRE_THROUGH_TABLE(clCreateCommandQueue, __VA_ARGS__)
#define clCreateKernel(...) ANYFIRE_THROUGH_TABLE(clCreateKernel, __VA_ARGS__)
#define clCreateProgramWithBinary(...) ANYFIRE_THROUGH_TABLE(clCreateProgramWithBinary, __VA_ARGS__)
#define clCreateProgramWithSource(...) ANYFIRE_THROUGH_TABLE(clCreateProgramWithSource, __VA_ARGS__)
#define clEnqueueNDRangeKernel(...) ANYFIRE_THROUGH_TABLE(clEnqueueNDRangeKernel, __VA_ARGS__)
#define clEnqueueWriteBuffer(...) ANYFIRE_THROUGH_TABLE(clEnqueueWriteBuffer, __VA_ARGS__)
#define clFinish(...) ANYFIRE_THROUGH_TABLE(clFinish, __VA_ARGS__)
#define clGetDeviceInfo(...) anyfire::opencl::deviceInfoForVkfft(__VA_ARGS__)
#define clGetProgramBuildInfo(...) ANYFIRE_THROUGH_TABLE(clGetProgramBuildInfo, __VA_ARGS__)
#define clGetProgramInfo(...) ANYFIRE_THROUGH_TABLE(clGetProgramInfo, __VA_ARGS__)
#define clReleaseCommandQueue(...) ANYFIRE_THROUGH_TABLE(clReleaseCommandQueue, __VA_ARGS__)
#define clReleaseKernel(...) ANYFIRE_THROUGH_TABLE(clReleaseKernel, __VA_ARGS__)
#define clReleaseMemObject(...) ANYFIRE_THROUGH_TABLE(clReleaseMemObject, __VA_ARGS__)
#define clReleaseProgram(...) ANYFIRE_THROUGH_TABLE(clReleaseProgram, __VA_ARGS__)
#define clSetKernelArg(...) ANYFIRE_THROUGH_TABLE(clSetKernelArg, __VA_ARGS__)

// VkFFT switches the whole process to the C locale while it prints a kernel, which other threads
// would see. PlainLocale does it for one thread.
#define setlocale(category, name) static_cast<char*>(nullptr)

#define VKFFT_BACKEND 3
#include <vkFFT.h>

#undef setlocale

namespace anyfire::opencl {

class PlainLocale {
  public:
    PlainLocale() : plain_(newlocale(LC_ALL_MASK, "C", nullptr)), previous_(uselocale(plain_)) {}
    ~PlainLocale() {
        uselocale(previous_);
        freelocale(plain_);
    }
    PlainLocale(const PlainLocale&) = delete;
    PlainLocale& operator=(const PlainLocale&) = delete;

  private:
    locale_t plain_;
    locale_t previous_;
};

}  // namespace anyfire::opencl
