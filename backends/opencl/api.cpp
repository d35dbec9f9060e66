#include "opencl/api.hpp"

#include "support/failure.hpp"
#include "system/text.hpp"

namespace anyfire::opencl {
namespace {

struct NamedError {
    cl_int code;
    const char* name;
};

#define NAMED(code) \
    NamedError { code, #code }

constexpr NamedError namedErrors[] = {
    NAMED(CL_SUCCESS),
    NAMED(CL_DEVICE_NOT_FOUND),
    NAMED(CL_DEVICE_NOT_AVAILABLE),
    NAMED(CL_COMPILER_NOT_AVAILABLE),
    NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    NAMED(CL_OUT_OF_RESOURCES),
    NAMED(CL_OUT_OF_HOST_MEMORY),
    NAMED(CL_MEM_COPY_OVERLAP),
    NAMED(CL_BUILD_PROGRAM_FAILURE),
    NAMED(CL_MAP_FAILURE),
    NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    NAMED(CL_INVALID_VALUE),
    NAMED(CL_INVALID_PLATFORM),
    NAMED(CL_INVALID_DEVICE),
    NAMED(CL_INVALID_CONTEXT),
    NAMED(CL_INVALID_COMMAND_QUEUE),
    NAMED(CL_INVALID_MEM_OBJECT),
    NAMED(CL_INVALID_BINARY),
    NAMED(CL_INVALID_BUILD_OPTIONS),
    NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
    NAMED(CL_INVALID_KERNEL_NAME),
    NAMED(CL_INVALID_ARG_INDEX),
    NAMED(CL_INVALID_ARG_VALUE),
    NAMED(CL_INVALID_ARG_SIZE),
    NAMED(CL_INVALID_KERNEL_ARGS),
    NAMED(CL_INVALID_WORK_GROUP_SIZE),
    NAMED(CL_INVALID_WORK_ITEM_SIZE),
    NAMED(CL_INVALID_EVENT),
    NAMED(CL_INVALID_OPERATION),
    NAMED(CL_INVALID_BUFFER_SIZE),
    NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
    NAMED(CL_PLATFORM_NOT_FOUND_KHR),
};

}  // namespace

std::string describe(cl_int result) {
    for (const NamedError& error : namedErrors) {
        if (error.code == result) {
            return text("{} ({})", error.name, result);
        }
    }
    return text("OpenCL error {}", result);
}

void fail(cl_int result, const char* call) {
    const std::string words = text("{} failed with {}", call, describe(result));
    switch (result) {
        case CL_MEM_OBJECT_ALLOCATION_FAILURE:
        case CL_OUT_OF_HOST_MEMORY:
        case CL_INVALID_BUFFER_SIZE: throw support::Failure(AFP_OUT_OF_MEMORY, words);
        // We never release a queue, so one that has become invalid was killed by a fault.
        case CL_INVALID_COMMAND_QUEUE:
        case CL_DEVICE_NOT_AVAILABLE:
            throw support::Failure(AFP_DEVICE_LOST,
                                   text("the OpenCL device is lost to this process, and its arrays "
                                        "with it; other backends still work. {}",
                                        words));
        default: throw support::Failure(AFP_FAILED, words);
    }
}

void checkOn(cl_command_queue queue, cl_int result, const char* call) {
    if (result != CL_SUCCESS) {
        check(api(queue).clFinish(queue), "clFinish");
        fail(result, call);
    }
}

}  // namespace anyfire::opencl
