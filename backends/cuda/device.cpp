#include "cuda/device.hpp"

#include "cuda/driver.hpp"
#include "cuda/kernel.hpp"
#include "cuda/native.hpp"
#include "cuda/transfers.hpp"
#include "support/failure.hpp"

namespace anyfire::cuda {
namespace {

class Event final : public gpu::Event {
  public:
    Event() { check(driver().cuEventCreate(&event_, CU_EVENT_DISABLE_TIMING), "cuEventCreate"); }
    ~Event() override { driver().cuEventDestroy(event_); }
    Event(const Event&) = delete;
    Event& operator=(const Event&) = delete;

    CUevent handle() const { return event_; }
    void waitOnHost() override { check(driver().cuEventSynchronize(event_), "cuEventSynchronize"); }

  private:
    CUevent event_ = nullptr;
};

Queue makeQueue(CUcontext context) {
    const ContextScope scope(context);
    Queue queue{.context = context};
    // A blocking stream, so that a program's own work on the default stream stays in order with
    // ours.
    check(driver().cuStreamCreate(&queue.stream, CU_STREAM_DEFAULT), "cuStreamCreate");
    return queue;
}

gpu::Traits traitsOf(int ordinal, const system::CudaInstall& toolkit, const Target& target) {
    const auto read = [ordinal](CUdevice_attribute which) {
        return static_cast<uint32_t>(attributeOf(ordinal, which));
    };
    return {
        .dialect = gpu::Dialect::Cuda,
        .compiler = compilerIdentity(toolkit, target),
        .architecture = static_cast<uint32_t>(target.architecture),
        .computeUnits = read(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
        .maxGroupSize = read(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
        .localMemoryBytes = std::max(read(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN),
                                     read(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK)),
        .parameterBytes = 4096};
}

bool sharesPageTables(int ordinal) {
    return attributeOf(ordinal, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES) ==
           1;
}

class Device final : public gpu::OpenDevice {
  public:
    Device(int ordinal, CUcontext context, const system::CudaInstall& toolkit, const Target& target,
           const afp_host& host)
        : OpenDevice(host),
          ordinal_(ordinal),
          toolkit_(toolkit),
          target_(target),
          traits_(traitsOf(ordinal, toolkit, target)),
          queue_(makeQueue(context)),
          transfers_(queue_, sharesPageTables(ordinal)) {}

    const Queue& queue() const { return queue_; }
    const gpu::Traits& traits() const override { return traits_; }

    std::string compile(const std::string& source) override {
        return cuda::compile(toolkit_, target_, source);
    }

    std::unique_ptr<gpu::Kernel> load(const std::string& binary, const char* entry) override {
        return loadKernel(queue_, traits_, binary, entry);
    }

    afp_memory allocate(size_t bytes) override {
        const ContextScope scope(queue_.context);
        CUdeviceptr address = 0;
        check(driver().cuMemAlloc(&address, gpu::inWholePacks(bytes)), "cuMemAlloc");
        return reinterpret_cast<afp_memory>(address);
    }

    void release(afp_memory memory) override {
        const ContextScope scope(queue_.context);
        synchronize();  // cuMemFree does not promise to wait for queued users
        check(driver().cuMemFree(addressOf(memory)), "cuMemFree");
    }

    void zero(afp_memory memory, size_t bytes) override {
        const ContextScope scope(queue_.context);
        check(driver().cuMemsetD8Async(addressOf(memory), 0, bytes, queue_.stream),
              "cuMemsetD8Async");
    }

    void copyToDevice(afp_memory target, size_t offset, const void* source, size_t bytes) override {
        transfers_.toDevice(addressOf(target, offset), source, bytes);
    }

    void copyToHost(void* target, afp_memory source, size_t offset, size_t bytes) override {
        transfers_.toHost(target, addressOf(source, offset), bytes);
    }

    void copyOnDevice(afp_memory target, size_t targetOffset, afp_memory source,
                      size_t sourceOffset, size_t bytes) override {
        const ContextScope scope(queue_.context);
        check(driver().cuMemcpyDtoDAsync(addressOf(target, targetOffset),
                                         addressOf(source, sourceOffset), bytes, queue_.stream),
              "cuMemcpyDtoDAsync");
    }

    void synchronize() override {
        const ContextScope scope(queue_.context);
        check(driver().cuStreamSynchronize(queue_.stream), "cuStreamSynchronize");
    }

    std::unique_ptr<gpu::Event> signal() override {
        const ContextScope scope(queue_.context);
        auto event = std::make_unique<Event>();
        check(driver().cuEventRecord(event->handle(), queue_.stream), "cuEventRecord");
        return event;
    }

    void queueWait(gpu::Event& event) override {
        const ContextScope scope(queue_.context);
        check(driver().cuStreamWaitEvent(queue_.stream, static_cast<Event&>(event).handle(), 0),
              "cuStreamWaitEvent");
    }

    void handOver(void* stream) override {
        const ContextScope scope(queue_.context);
        const std::unique_ptr<gpu::Event> event = signal();
        check(driver().cuStreamWaitEvent(static_cast<CUstream>(stream),
                                         static_cast<Event&>(*event).handle(), 0),
              "cuStreamWaitEvent");
    }

    void synchronizeAll() override {
        const ContextScope scope(queue_.context);
        check(driver().cuCtxSynchronize(), "cuCtxSynchronize");
    }

    void* allocatePinned(size_t bytes) override {
        const ContextScope scope(queue_.context);
        void* memory = nullptr;
        check(
            driver().cuMemHostAlloc(&memory, std::max<size_t>(bytes, 1), CU_MEMHOSTALLOC_PORTABLE),
            "cuMemHostAlloc");
        return memory;
    }

    void releasePinned(void* memory) override {
        const ContextScope scope(queue_.context);
        check(driver().cuMemFreeHost(memory), "cuMemFreeHost");
    }

    void* nativeHandle(afp_native_kind kind) override {
        switch (kind) {
            case AFP_NATIVE_DEVICE: return reinterpret_cast<void*>(static_cast<intptr_t>(ordinal_));
            case AFP_NATIVE_CONTEXT: return queue_.context;
            case AFP_NATIVE_QUEUE: return queue_.stream;
        }
        throw support::Failure(AFP_UNSUPPORTED, "CUDA has no native handle of that kind");
    }

  private:
    int ordinal_;
    system::CudaInstall toolkit_;
    Target target_;
    gpu::Traits traits_;
    Queue queue_;
    Transfers transfers_;
};

const Queue& queueOf(afp_device* device) {
    return static_cast<Device&>(gpu::OpenDevice::from(device)).queue();
}

}  // namespace

int attributeOf(int ordinal, CUdevice_attribute which) {
    CUdevice device = 0;
    check(driver().cuDeviceGet(&device, ordinal), "cuDeviceGet");
    int value = 0;
    check(driver().cuDeviceGetAttribute(&value, which, device), "cuDeviceGetAttribute");
    return value;
}

std::unique_ptr<gpu::OpenDevice> makeDevice(int ordinal, CUcontext context,
                                            const system::CudaInstall& toolkit,
                                            const Target& target, const afp_host& host) {
    return std::make_unique<Device>(ordinal, context, toolkit, target, host);
}

ContextScope::ContextScope(afp_device* device) : ContextScope(queueOf(device).context) {}

CUstream streamOf(afp_device* device) { return queueOf(device).stream; }

}  // namespace anyfire::cuda
