#include <anyfire/exchange.h>

#include "api/handles.hpp"
#include "api/interop/dlpack_types.hpp"
#include "api/interop/native.hpp"
#include "ops/primitives/primitives.hpp"
#include "runtime/decision.hpp"
#include "runtime/selection.hpp"

using namespace anyfire;

namespace {

/// A buffer whose memory goes back to the library that made it.
class Import final : private runtime::Allocator {
  public:
    Import(runtime::Device& device, const runtime::Allocation& allocation)
        : buffer_(std::in_place, device, static_cast<Allocator&>(*this), allocation) {}

    ~Import() override {
        const runtime::Device& device = buffer_->device();
        buffer_.reset();
        if (tensor_ != nullptr && tensor_->deleter != nullptr) {
            device.plugin().synchronize(device.handle());  // its owner may reuse the memory at once
            tensor_->deleter(tensor_);
        }
    }

    runtime::Buffer* buffer() { return &*buffer_; }
    void adopt(DLManagedTensor* tensor) { tensor_ = tensor; }

  private:
    runtime::Allocation acquire(size_t, size_t) override {
        fail(AF_ERR_INTERNAL, "a DLPack tensor gives no more memory");
    }
    void release(const runtime::Allocation&) noexcept override {}

    std::optional<runtime::Buffer> buffer_;
    DLManagedTensor* tensor_ = nullptr;
};

runtime::Device& deviceOf(const DLDevice& place) {
    switch (static_cast<int>(place.device_type)) {
        case kDLCPU:
        case kDLCUDAHost: return runtime::hostDevice();
        case kDLCUDA:
        case kDLCUDAManaged: return api::cudaDeviceWithOrdinal(place.device_id);
        case kDLOpenCL:
            requireInRange("tensor's device_id", place.device_id, 0, INT32_MAX);
            return runtime::deviceOf(runtime::requireBackend(AF_BACKEND_OPENCL), place.device_id);
        default:
            badArgument(AF_ERR_NOT_SUPPORTED, "tensor",
                        text("device type {}", static_cast<int>(place.device_type)),
                        "CPU, CUDA or OpenCL memory");
    }
}

Dims dimsOf(const DLTensor& tensor) {
    requireInRange("tensor's ndim", tensor.ndim, 0, maxDims);
    if (tensor.ndim != 0) {
        requireNotNull("tensor's shape", tensor.shape);
    }
    Dims dims(1);
    for (int dim = 0; dim < tensor.ndim; ++dim) {
        dims[dim] = tensor.shape[dim];
    }
    requireValid(dims);
    return dims;
}

/// A tensor without strides is dense in row-major order. The stride of a dim of 1 means nothing.
Strides stridesOf(const DLTensor& tensor, const Dims& dims) {
    Strides strides = dims.denseStrides();
    for (int dim = 0; dim < tensor.ndim; ++dim) {
        if (dims[dim] != 1) {
            strides[dim] = tensor.strides ? tensor.strides[dim] : dims.elements(dim + 1, maxDims);
            const int64_t limit = maxElements / dims[dim];
            requireInRange("tensor's stride", strides[dim], -limit, limit);
        }
    }
    return strides;
}

void importTensor(af_array* out, DLManagedTensor* managed) {
    const DLTensor& tensor = managed->dl_tensor;
    const Type type = api::fromDlpack(tensor.dtype);
    const Dims dims = dimsOf(tensor);
    runtime::Device& device = deviceOf(tensor.device);
    const runtime::DeviceScope scope(device);
    if (dims.elements() == 0) {
        api::give(out, ops::allocate(dims, type));
        Import(device, {}).adopt(managed);
        return;
    }
    requireNotNull("tensor's data", tensor.data);

    const Strides strides = stridesOf(tensor, dims);
    const auto [lowest, highest] = reachOf(dims, strides);
    const auto size = static_cast<int64_t>(sizeOf(type));
    // A cl_mem is a handle, to which nothing can be added.
    const bool isHandle = device.backend() == AF_BACKEND_OPENCL;
    const uint64_t first =
        tensor.byte_offset + (isHandle ? 0 : reinterpret_cast<uintptr_t>(tensor.data));
    const size_t alignment = sizeOf(device.backend() == AF_BACKEND_CPU ? partType(type) : type);
    if (first % alignment != 0) {
        badArgument(AF_ERR_ARG, "tensor", "misaligned data",
                    text("a multiple of {} bytes", alignment));
    }
    const int64_t offset = isHandle ? static_cast<int64_t>(first / size) : -lowest;
    requireInRange("tensor's offset", offset, -lowest, maxElements * maxDims);
    const runtime::Allocation allocation{
        .memory = isHandle ? tensor.data : reinterpret_cast<void*>(first + lowest * size),
        .bytes = static_cast<size_t>(offset + highest + 1) * size};

    const auto import = std::make_shared<Import>(device, allocation);
    api::give(out, ops::fromStorage({runtime::BufferPtr(import, import->buffer()), offset, strides},
                                    dims, type));
    import->buffer()->setExposed(true);  // only now, or give() would have copied it
    import->adopt(managed);
}

}  // namespace

af_err anyfire_from_dlpack(af_array* out, DLManagedTensor* tensor) {
    return api::guard(__func__, [&] {
        requireNotNull("out", out);
        requireNotNull("tensor", tensor);
        importTensor(out, tensor);
    });
}
