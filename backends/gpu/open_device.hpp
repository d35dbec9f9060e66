// The part of the plugin table that CUDA and OpenCL share. A plugin implements OpenDevice.
#pragma once

#include "gpu/engine.hpp"
#include "support/report.hpp"

namespace anyfire::gpu {

/// A point in a device's queue.
class Event {
  public:
    virtual ~Event() = default;

    virtual void waitOnHost() = 0;
};

/// What OpenDevice::load() gives.
class CheckedKernel : public Kernel {
  public:
    /// Throws if a user's arguments do not fit the parameters, as far as the driver tells those.
    virtual void checkArguments(std::span<const Argument> arguments) const = 0;
};

void requireArgumentCount(size_t wanted, size_t given);

/// What an afp_device points to. Each function is the table's slot of that name, and throws.
class OpenDevice : public Device {
  public:
    explicit OpenDevice(const afp_host& host) : host_(host), engine_(*this) {}

    static OpenDevice& from(afp_device* handle) { return *reinterpret_cast<OpenDevice*>(handle); }
    afp_device* handle() { return reinterpret_cast<afp_device*>(this); }

    const afp_host& host() const final { return host_; }
    Engine& engine() { return engine_; }

    virtual void release(afp_memory memory) = 0;
    virtual void copyToDevice(afp_memory target, size_t offset, const void* source,
                              size_t bytes) = 0;
    virtual void copyToHost(void* target, afp_memory source, size_t offset, size_t bytes) = 0;
    virtual void copyOnDevice(afp_memory target, size_t targetOffset, afp_memory source,
                              size_t sourceOffset, size_t bytes) = 0;
    virtual void synchronize() = 0;

    virtual std::unique_ptr<Event> signal() = 0;
    virtual void queueWait(Event& event) = 0;

    virtual void* allocatePinned(size_t bytes) = 0;
    virtual void releasePinned(void* host) = 0;
    virtual void* nativeHandle(afp_native_kind kind) = 0;

    // These defaults suit a vendor that offers nothing finer.
    virtual void handOver(void* /*queue*/) { synchronize(); }
    virtual void synchronizeAll() { synchronize(); }
    virtual void retainNative(afp_native_kind /*kind*/) {}

  private:
    afp_host host_;
    Engine engine_;
};

/// What differs between the plugins. Both functions throw, and are never called at once.
struct Vendor {
    const char* name;
    void (*open)(const afp_open_request& request, const support::Report& report);
    OpenDevice& (*openDevice)(uint32_t index, const afp_host& host, const support::Report& report);
    const afp_math* math;
};

/// The plugin's one table. Only the first call's `vendor` counts.
const afp_plugin* pluginTable(const Vendor& vendor);

}  // namespace anyfire::gpu
