#include "opencl/device.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

#include "opencl/kernel.hpp"
#include "opencl/native.hpp"
#include "support/failure.hpp"

namespace anyfire::opencl {
namespace {

class Event final : public gpu::Event {
  public:
    Event(cl_context context, cl_event event) : context_(context), event_(event) {}

    cl_context context() const { return context_; }
    cl_event handle() const { return event_.get(); }

    void waitOnHost() override {
        cl_event event = handle();
        check(api(event).clWaitForEvents(1, &event), "clWaitForEvents");
    }

  private:
    cl_context context_;
    Owned<cl_event> event_;
};

Queue makeQueue(cl_device_id device) {
    const auto platform = infoOf<cl_platform_id>(device, CL_DEVICE_PLATFORM);
    const cl_context_properties properties[] = {
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform), 0};
    cl_int result = CL_SUCCESS;
    Owned<cl_context> context(
        api(device).clCreateContext(properties, 1, &device, nullptr, nullptr, &result));
    check(result, "clCreateContext");
    cl_command_queue commands = api(device).clCreateCommandQueue(context.get(), device, 0, &result);
    check(result, "clCreateCommandQueue");
    return {device, context.release(), commands};
}

uint32_t maxGroupSizeOf(cl_device_id device) {
    std::vector<size_t> perAxis(
        std::max(infoOf<cl_uint>(device, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS), cl_uint{1}));
    check(api(device).clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES,
                                      perAxis.size() * sizeof(size_t), perAxis.data(), nullptr),
          "clGetDeviceInfo");
    return static_cast<uint32_t>(
        std::min(perAxis[0], infoOf<size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE)));
}

gpu::Traits traitsOf(cl_device_id device) {
    const std::string extensions = textOf(device, CL_DEVICE_EXTENSIONS);
    return {.dialect = gpu::Dialect::OpenCl,
            .compiler = compilerIdentity(device),
            .computeUnits = infoOf<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS),
            .maxGroupSize = maxGroupSizeOf(device),
            .localMemoryBytes = infoOf<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE),
            .parameterBytes = infoOf<size_t>(device, CL_DEVICE_MAX_PARAMETER_SIZE),
            .isCpu = isCpu(device),
            .hasLongAtomics = extensions.find("cl_khr_int64_base_atomics") != std::string::npos};
}

cl_mem bufferOf(afp_memory memory) { return static_cast<cl_mem>(memory); }

class Device final : public gpu::OpenDevice {
  public:
    Device(cl_device_id id, const afp_host& host)
        : OpenDevice(host), cl_(api(id)), traits_(traitsOf(id)), queue_(makeQueue(id)) {}

    const Queue& queue() const { return queue_; }
    const gpu::Traits& traits() const override { return traits_; }

    std::string compile(const std::string& source) override {
        return opencl::compile(queue_, source);
    }

    std::unique_ptr<gpu::Kernel> load(const std::string& binary, const char* entry) override {
        return loadKernel(queue_, binary, entry);
    }

    afp_memory allocate(size_t bytes) override {
        // Most drivers find the memory only at first use, too late for the pool to make room. A
        // CPU's driver is told to find it now, and any other is given a first use.
        Owned<cl_mem> buffer =
            makeBuffer(traits_.isCpu ? CL_MEM_ALLOC_HOST_PTR : 0, gpu::inWholePacks(bytes));
        if (!traits_.isCpu) {
            static const char firstByte = 0;
            checkAllocation(cl_.clEnqueueWriteBuffer(queue_.commands, buffer.get(), CL_FALSE, 0, 1,
                                                     &firstByte, 0, nullptr, nullptr),
                            "clEnqueueWriteBuffer");
        }
        return buffer.release();
    }

    void release(afp_memory memory) override {
        // The memory would come back only after its queued users, and the caller may need it now.
        const Owned<cl_mem> buffer(bufferOf(memory));
        synchronize();
    }

    // A buffer starts aligned, unless it is a program's own memory (CL_MEM_USE_HOST_PTR).
    uintptr_t startOf(afp_memory memory) const override {
        void* host = nullptr;
        check(
            cl_.clGetMemObjectInfo(bufferOf(memory), CL_MEM_HOST_PTR, sizeof host, &host, nullptr),
            "clGetMemObjectInfo");
        return reinterpret_cast<uintptr_t>(host);
    }

    void zero(afp_memory memory, size_t bytes) override {
        const cl_uint pattern = 0;
        check(cl_.clEnqueueFillBuffer(queue_.commands, bufferOf(memory), &pattern, sizeof pattern,
                                      0, bytes, 0, nullptr, nullptr),
              "clEnqueueFillBuffer");
    }

    void copyToDevice(afp_memory target, size_t offset, const void* source, size_t bytes) override {
        checkOn(queue_.commands,
                cl_.clEnqueueWriteBuffer(queue_.commands, bufferOf(target), CL_TRUE, offset, bytes,
                                         source, 0, nullptr, nullptr),
                "clEnqueueWriteBuffer");
    }

    void copyToHost(void* target, afp_memory source, size_t offset, size_t bytes) override {
        checkOn(queue_.commands,
                cl_.clEnqueueReadBuffer(queue_.commands, bufferOf(source), CL_TRUE, offset, bytes,
                                        target, 0, nullptr, nullptr),
                "clEnqueueReadBuffer");
    }

    void copyOnDevice(afp_memory target, size_t targetOffset, afp_memory source,
                      size_t sourceOffset, size_t bytes) override {
        check(cl_.clEnqueueCopyBuffer(queue_.commands, bufferOf(source), bufferOf(target),
                                      sourceOffset, targetOffset, bytes, 0, nullptr, nullptr),
              "clEnqueueCopyBuffer");
    }

    void synchronize() override { check(cl_.clFinish(queue_.commands), "clFinish"); }

    std::unique_ptr<gpu::Event> signal() override {
        cl_event marker = nullptr;
        check(cl_.clEnqueueMarkerWithWaitList(queue_.commands, 0, nullptr, &marker),
              "clEnqueueMarkerWithWaitList");
        auto event = std::make_unique<Event>(queue_.context, marker);
        check(cl_.clFlush(queue_.commands), "clFlush");
        return event;
    }

    void queueWait(gpu::Event& event) override {
        // Our own events are already behind us, and no queue can wait for another context's.
        if (static_cast<Event&>(event).context() != queue_.context) {
            event.waitOnHost();
        }
    }

    void* allocatePinned(size_t bytes) override {
        Owned<cl_mem> buffer = makeBuffer(CL_MEM_ALLOC_HOST_PTR, bytes);
        cl_int result = CL_SUCCESS;
        void* memory = cl_.clEnqueueMapBuffer(
            queue_.commands, buffer.get(), CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
            std::max<size_t>(bytes, 1), 0, nullptr, nullptr, &result);
        checkAllocation(result, "clEnqueueMapBuffer");
        const std::lock_guard lock(pinnedMutex_);
        pinned_.emplace(memory, std::move(buffer));
        return memory;
    }

    void releasePinned(void* memory) override {
        const std::lock_guard lock(pinnedMutex_);
        const auto entry = pinned_.extract(memory);
        if (entry.empty()) {
            throw support::Failure(AFP_FAILED, "that is not pinned memory of this device");
        }
        check(cl_.clEnqueueUnmapMemObject(queue_.commands, entry.mapped().get(), memory, 0, nullptr,
                                          nullptr),
              "clEnqueueUnmapMemObject");
    }

    void* nativeHandle(afp_native_kind kind) override {
        switch (kind) {
            case AFP_NATIVE_DEVICE: return queue_.device;
            case AFP_NATIVE_CONTEXT: return queue_.context;
            case AFP_NATIVE_QUEUE: return queue_.commands;
        }
        throw support::Failure(AFP_UNSUPPORTED, "OpenCL has no native handle of that kind");
    }

    void retainNative(afp_native_kind kind) override {
        if (kind == AFP_NATIVE_CONTEXT) {
            check(cl_.clRetainContext(queue_.context), "clRetainContext");
        } else if (kind == AFP_NATIVE_QUEUE) {
            check(cl_.clRetainCommandQueue(queue_.commands), "clRetainCommandQueue");
        }
    }

  private:
    static void checkAllocation(cl_int result, const char* call) {
        check(result == CL_OUT_OF_RESOURCES ? CL_MEM_OBJECT_ALLOCATION_FAILURE : result, call);
    }

    Owned<cl_mem> makeBuffer(cl_mem_flags flags, size_t bytes) const {
        cl_int result = CL_SUCCESS;
        Owned<cl_mem> buffer(cl_.clCreateBuffer(queue_.context, CL_MEM_READ_WRITE | flags,
                                                std::max<size_t>(bytes, 1), nullptr, &result));
        checkAllocation(result, "clCreateBuffer");
        return buffer;
    }

    const cl_icd_dispatch& cl_;
    gpu::Traits traits_;
    Queue queue_;
    std::mutex pinnedMutex_;
    std::map<void*, Owned<cl_mem>> pinned_;
};

const Queue& objectsOf(afp_device* device) {
    return static_cast<Device&>(gpu::OpenDevice::from(device)).queue();
}

}  // namespace

std::unique_ptr<gpu::OpenDevice> makeDevice(cl_device_id id, const afp_host& host) {
    return std::make_unique<Device>(id, host);
}

cl_platform_id platformOf(afp_device* device) {
    return infoOf<cl_platform_id>(deviceIdOf(device), CL_DEVICE_PLATFORM);
}

cl_device_id deviceIdOf(afp_device* device) { return objectsOf(device).device; }

cl_context contextOf(afp_device* device) { return objectsOf(device).context; }

cl_command_queue queueOf(afp_device* device) { return objectsOf(device).commands; }

}  // namespace anyfire::opencl
