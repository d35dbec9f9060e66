// Owning OpenCL objects, and asking about them.
#pragma once

#include <memory>
#include <string>

#include "opencl/api.hpp"

namespace anyfire::opencl {

struct Release {
    void operator()(cl_context context) const { api(context).clReleaseContext(context); }
    void operator()(cl_event event) const { api(event).clReleaseEvent(event); }
    void operator()(cl_kernel kernel) const { api(kernel).clReleaseKernel(kernel); }
    void operator()(cl_mem memory) const { api(memory).clReleaseMemObject(memory); }
    void operator()(cl_program program) const { api(program).clReleaseProgram(program); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

/// Zero where the device does not know the question.
template <class Value>
Value infoOf(cl_device_id device, cl_device_info which) {
    Value value{};
    api(device).clGetDeviceInfo(device, which, sizeof value, &value, nullptr);
    return value;
}

inline bool isCpu(cl_device_id device) {
    return (infoOf<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
}

/// Calls one of the clGet...Info functions for a string. Empty on failure.
template <class GetInfo, class... Subject>
std::string askText(GetInfo getInfo, Subject... subject) {
    size_t size = 0;
    if (getInfo(subject..., 0, nullptr, &size) != CL_SUCCESS) {
        return "";
    }
    std::string answer(size, '\0');
    getInfo(subject..., size, answer.data(), nullptr);
    return answer.c_str();
}

inline std::string textOf(cl_device_id device, cl_device_info which) {
    return askText(api(device).clGetDeviceInfo, device, which);
}

inline std::string textOf(cl_platform_id platform, cl_platform_info which) {
    return askText(api(platform).clGetPlatformInfo, platform, which);
}

/// A device with its one in-order queue. All of it lasts as long as the process.
struct Queue {
    cl_device_id device = nullptr;
    cl_context context = nullptr;
    cl_command_queue commands = nullptr;
};

}  // namespace anyfire::opencl
