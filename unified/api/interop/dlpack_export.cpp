#include <anyfire/exchange.h>

#include "api/interop/dlpack_types.hpp"
#include "api/interop/native.hpp"
#include "api/writes.hpp"
#include "runtime/selection.hpp"

using namespace anyfire;

namespace {

struct Export {
    DLManagedTensor tensor{};
    runtime::BufferPtr buffer;
    Strides shape{};
    Strides strides{};
};

void deleteExport(DLManagedTensor* tensor) {
    const std::unique_ptr<Export> owner(static_cast<Export*>(tensor->manager_ctx));
    // The consumer's work may still be queued on a stream of its own, and our pool knows only ours.
    if (owner->buffer && owner->buffer->device().plugin().synchronize_all != nullptr) {
        const runtime::Device& device = owner->buffer->device();
        device.plugin().synchronize_all(device.handle());
    }
}

DLDevice dlpackDeviceOf(runtime::Device& device) {
    switch (device.backend()) {
        case AF_BACKEND_CPU: return {kDLCPU, 0};
        case AF_BACKEND_CUDA: return {kDLCUDA, api::cudaOrdinalOf(device)};
        case AF_BACKEND_OPENCL: return {kDLOpenCL, device.index()};
        default:
            fail(AF_ERR_NOT_SUPPORTED,
                 text("DLPack has no name for the {} backend's memory", device.plugin().name));
    }
}

void handOver(runtime::Device& device, void* stream) {
    if (device.backend() != AF_BACKEND_CUDA) {
        device.synchronize();
    } else if (stream != ANYFIRE_NO_STREAM) {
        device.check(device.plugin().hand_over(device.handle(), stream));
    }
}

DLManagedTensor* exportArray(af_array handle, void* stream) {
    const api::Description array = api::describe(handle, "in");
    const runtime::DeviceScope scope(*array.device);
    api::borrowInPlace(handle, "in");  // refuses a sparse array
    auto owner = std::make_unique<Export>();
    DLTensor& tensor = owner->tensor.dl_tensor;
    tensor = {.device = dlpackDeviceOf(*array.device),
              .ndim = 1,
              .dtype = api::toDlpack(array.type),
              .shape = owner->shape.data(),
              .strides = owner->strides.data()};
    for (int dim = 0; dim < maxDims; ++dim) {
        owner->shape[dim] = array.dims[dim];
        tensor.ndim = array.dims[dim] != 1 ? dim + 1 : tensor.ndim;
    }
    owner->strides = array.dims.denseStrides();

    if (array.dims.elements() != 0) {
        const ops::Storage storage = api::writableStorage(handle);
        storage.buffer->setExposed(true);
        owner->buffer = storage.buffer;
        owner->strides = storage.strides;
        const int64_t offset = storage.offset * static_cast<int64_t>(sizeOf(array.type));
        tensor.data = storage.buffer->memory();
        if (array.device->backend() == AF_BACKEND_OPENCL) {
            tensor.byte_offset = offset;
        } else {
            tensor.data = static_cast<char*>(tensor.data) + offset;  // PyTorch takes no byte_offset
        }
        handOver(*array.device, stream);
    }
    owner->tensor.manager_ctx = owner.get();
    owner->tensor.deleter = deleteExport;
    return &owner.release()->tensor;
}

}  // namespace

af_err anyfire_to_dlpack(DLManagedTensor** out, af_array in, void* stream) {
    return api::guard(__func__, [&] {
        requireNotNull("out", out);
        *out = exportArray(in, stream);
    });
}
