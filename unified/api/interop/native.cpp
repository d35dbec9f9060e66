// af/cuda.h and af/opencl.h. The vendors' handles are opaque pointers here, so that this library
// builds without the vendors' headers.
#include "api/interop/native.hpp"

#include <algorithm>

#include "api/handles.hpp"
#include "runtime/decision.hpp"
#include "runtime/selection.hpp"

namespace anyfire::api {

void* nativeHandle(runtime::Device& device, afp_native_kind kind) {
    void* handle = nullptr;
    device.check(device.plugin().native_handle(device.handle(), kind, &handle));
    return handle;
}

int cudaOrdinalOf(runtime::Device& device) {
    return static_cast<int>(reinterpret_cast<intptr_t>(nativeHandle(device, AFP_NATIVE_DEVICE)));
}

runtime::Device& cudaDeviceWithOrdinal(int ordinal) {
    loader::Backend& cuda = runtime::requireBackend(AF_BACKEND_CUDA);
    const Status status = cuda.status();
    if (!status.available) {
        runtime::deviceOf(cuda, loader::anyDevice);  // fails with the reason
    }
    // Devices are in CUDA's order with the unusable ones left out, so the first try nearly always
    // hits, and no other GPU is given a context.
    for (int index = std::min(ordinal, static_cast<int>(status.devices.size()) - 1); index >= 0;
         --index) {
        runtime::Device& device = runtime::deviceOf(cuda, index);
        if (cudaOrdinalOf(device) == ordinal) {
            return device;
        }
        if (cudaOrdinalOf(device) < ordinal) {
            break;
        }
    }
    fail(AF_ERR_ARG, text("CUDA has no usable device {}", ordinal));
}

}  // namespace anyfire::api

using namespace anyfire;
using api::giveValue;
using api::guard;
using api::nativeHandle;

namespace {

runtime::Device& activeDeviceOf(af_backend backend) {
    runtime::Device& device = runtime::activeDevice();
    if (device.backend() != backend) {
        fail(AF_ERR_NOT_SUPPORTED, text("the active backend is {}, not {}",
                                        runtime::requireBackend(device.backend()).name(),
                                        runtime::requireBackend(backend).name()));
    }
    return device;
}

runtime::Device& cudaDeviceAt(int index) {
    activeDeviceOf(AF_BACKEND_CUDA);
    return runtime::deviceAt(index);
}

void* activeOpenClHandle(afp_native_kind kind, bool retain = false) {
    runtime::Device& device = activeDeviceOf(AF_BACKEND_OPENCL);
    if (retain) {
        device.check(device.plugin().retain_native(device.handle(), kind));
    }
    return nativeHandle(device, kind);
}

const DeviceInfo& activeOpenClInfo() {
    return runtime::deviceInfo(AF_BACKEND_OPENCL, activeDeviceOf(AF_BACKEND_OPENCL).index());
}

runtime::Device& openClDeviceWithId(void* id) {
    if (activeOpenClHandle(AFP_NATIVE_DEVICE) == id) {
        return runtime::activeDevice();
    }
    for (int index = 0; index < runtime::deviceCount(); ++index) {
        if (nativeHandle(runtime::deviceAt(index), AFP_NATIVE_DEVICE) == id) {
            return runtime::deviceAt(index);
        }
    }
    fail(AF_ERR_ARG, "no device of the OpenCL backend has that cl_device_id");
}

runtime::Device& openClDeviceWithContext(void* id, void* context) {
    runtime::Device& device = openClDeviceWithId(id);
    if (nativeHandle(device, AFP_NATIVE_CONTEXT) != context) {
        fail(AF_ERR_NOT_SUPPORTED,
             "AnyFire cannot work in a context of yours; make your buffers in afcl_get_context's");
    }
    return device;
}

/// As afcl_platform.
int platformNumber(const std::string& name) {
    constexpr std::pair<const char*, int> numbers[] = {
        {"amd", 0},   {"apple", 1},  {"gen ocl", 4},
        {"intel", 2}, {"nvidia", 3}, {"portable computing language", 5}};
    for (const auto& [part, number] : numbers) {
        if (system::contains(system::lowercase(name), part)) {
            return number;
        }
    }
    return -1;
}

}  // namespace

extern "C" {

AFAPI af_err afcu_get_stream(void** stream, int id) {
    return guard(__func__, [&] {
        giveValue(stream, "stream", nativeHandle(cudaDeviceAt(id), AFP_NATIVE_QUEUE));
    });
}

AFAPI af_err afcu_get_native_id(int* nativeid, int id) {
    return guard(__func__,
                 [&] { giveValue(nativeid, "nativeid", api::cudaOrdinalOf(cudaDeviceAt(id))); });
}

AFAPI af_err afcu_set_native_id(int nativeid) {
    return guard(__func__, [&] {
        activeDeviceOf(AF_BACKEND_CUDA);
        runtime::setDevice(api::cudaDeviceWithOrdinal(nativeid).index());
    });
}

AFAPI af_err afcu_cublasSetMathMode(int mode) {
    return guard(__func__, [&] {
        activeDeviceOf(AF_BACKEND_CUDA);
        constexpr int lastPermittingMode = 3;  // CUBLAS_TF32_TENSOR_OP_MATH
        requireInRange("mode", mode, 0, lastPermittingMode);
    });
}

AFAPI af_err afcl_get_context(void** ctx, const bool retain) {
    return guard(__func__, [&] {
        requireNotNull("ctx", ctx);
        *ctx = activeOpenClHandle(AFP_NATIVE_CONTEXT, retain);
    });
}

AFAPI af_err afcl_get_queue(void** queue, const bool retain) {
    return guard(__func__, [&] {
        requireNotNull("queue", queue);
        *queue = activeOpenClHandle(AFP_NATIVE_QUEUE, retain);
    });
}

AFAPI af_err afcl_get_device_id(void** id) {
    return guard(__func__, [&] { giveValue(id, "id", activeOpenClHandle(AFP_NATIVE_DEVICE)); });
}

AFAPI af_err afcl_get_device_type(int* res) {
    constexpr int typeBits[] = {2, 4, 8};  // CL_DEVICE_TYPE_* for each afp_device_kind
    return guard(__func__, [&] { giveValue(res, "res", typeBits[activeOpenClInfo().kind]); });
}

AFAPI af_err afcl_get_platform(int* res) {
    return guard(__func__,
                 [&] { giveValue(res, "res", platformNumber(activeOpenClInfo().platform)); });
}

AFAPI af_err afcl_set_device_id(void* id) {
    return guard(__func__, [&] { runtime::setDevice(openClDeviceWithId(id).index()); });
}

AFAPI af_err afcl_add_device_context(void* dev, void* ctx, void* que) {
    return guard(__func__, [&] {
        runtime::Device& device = openClDeviceWithContext(dev, ctx);
        if (que != nullptr && que != nativeHandle(device, AFP_NATIVE_QUEUE)) {
            fail(AF_ERR_NOT_SUPPORTED,
                 "AnyFire cannot work on a queue of yours; use afcl_get_queue's");
        }
    });
}

AFAPI af_err afcl_set_device_context(void* dev, void* ctx) {
    return guard(__func__, [&] { runtime::setDevice(openClDeviceWithContext(dev, ctx).index()); });
}

AFAPI af_err afcl_delete_device_context(void* dev, void* ctx) {
    return guard(__func__, [&] {
        openClDeviceWithContext(dev, ctx);
        fail(AF_ERR_ARG, "that context is AnyFire's own, and lasts as long as the process");
    });
}

}  // extern "C"
