// OpenCL's functions, and its errors in words.
#pragma once

#include <CL/cl_icd.h>

#include <string>

namespace anyfire::opencl {

/// Every OpenCL object begins with its vendor's table of functions, which is all that an ICD loader
/// consults. Calling through it works whichever loader, if any, this machine has:
///     api(queue).clFinish(queue)
template <class Object>
const cl_icd_dispatch& api(Object* object) {
    return **reinterpret_cast<const cl_icd_dispatch* const*>(object);
}

/// Such as "CL_OUT_OF_RESOURCES (-5)".
std::string describe(cl_int result);

[[noreturn]] void fail(cl_int result, const char* call);

/// Throws a support::Failure that tells running out of memory from other errors.
inline void check(cl_int result, const char* call) {
    if (result != CL_SUCCESS) {
        fail(result, call);
    }
}

/// As check(). After a kernel's fault, calls fail with all sorts of errors, so the queue is asked
/// whether the device is lost.
void checkOn(cl_command_queue queue, cl_int result, const char* call);

}  // namespace anyfire::opencl
