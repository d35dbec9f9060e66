// Allocating memory for the user, and looking after the pool.
#include <af/device.h>

#include <cstdio>
#include <cstdlib>

#include "api/handles.hpp"
#include "runtime/memory_manager.hpp"
#include "runtime/selection.hpp"
#include "runtime/user_memory.hpp"

using namespace anyfire;
using namespace anyfire::api;

namespace {

af_err allocate(const char* function, void** ptr, dim_t bytes, void* (*source)(size_t bytes)) {
    return guard(function, [&] {
        requireNotNull("ptr", ptr);
        if (bytes < 0) {
            badArgument(AF_ERR_SIZE, "bytes", bytes, "0 or more");
        }
        *ptr = source(static_cast<size_t>(bytes));
    });
}

void* onDevice(size_t bytes) { return runtime::allocateForUser(runtime::activeDevice(), bytes); }
void* pinned(size_t bytes) { return runtime::allocatePinned(runtime::activeDevice(), bytes); }

void* onHost(size_t bytes) {
    void* memory = std::malloc(bytes);
    if (memory == nullptr) {
        fail(AF_ERR_NO_MEM, text("out of host memory: asked for {} bytes", bytes));
    }
    return memory;
}

runtime::Pool& activePool() {
    runtime::Device& device = runtime::activeDevice();
    if (runtime::managerOf(device.backend())) {
        fail(AF_ERR_NOT_SUPPORTED, "this is about the built-in pool, and a user's manager is set");
    }
    return device.pool();
}

}  // namespace

af_err af_alloc_device(void** ptr, dim_t bytes) { return allocate(__func__, ptr, bytes, onDevice); }
af_err af_alloc_device_v2(void** ptr, dim_t bytes) {
    return allocate(__func__, ptr, bytes, onDevice);
}
af_err af_alloc_pinned(void** ptr, dim_t bytes) { return allocate(__func__, ptr, bytes, pinned); }
af_err af_alloc_host(void** ptr, dim_t bytes) { return allocate(__func__, ptr, bytes, onHost); }

af_err af_free_device(void* ptr) {
    return guard(__func__, [&] { runtime::freeForUser(ptr); });
}

af_err af_free_device_v2(void* ptr) {
    return guard(__func__, [&] { runtime::freeForUser(ptr); });
}

af_err af_free_pinned(void* ptr) {
    return guard(__func__, [&] { runtime::freePinned(ptr); });
}

af_err af_free_host(void* ptr) {
    std::free(ptr);
    return AF_SUCCESS;
}

af_err af_device_mem_info(size_t* alloc_bytes, size_t* alloc_buffers, size_t* lock_bytes,
                          size_t* lock_buffers) {
    return guard(__func__, [&] {
        const runtime::PoolUsage usage = activePool().usage();
        // Callers pass null for the figures that they do not want.
        const auto report = [](size_t* out, size_t figure) {
            if (out != nullptr) {
                *out = figure;
            }
        };
        report(alloc_bytes, usage.heldBytes);
        report(alloc_buffers, usage.heldBuffers);
        report(lock_bytes, usage.usedBytes);
        report(lock_buffers, usage.usedBuffers);
    });
}

af_err af_print_mem_info(const char* msg, int device) {
    return guard(__func__, [&] {
        runtime::Device& target =
            device == -1 ? runtime::activeDevice() : runtime::deviceAt(device);
        std::string heading = msg != nullptr ? msg : "";
        if (const auto manager = runtime::managerOf(target.backend())) {
            manager->call("print_info", manager->callbacks.print_info, heading.data(),
                          target.index());
            return;
        }
        const runtime::PoolUsage usage = target.pool().usage();
        const std::string report =
            text("{}\n{}: {} bytes in use in {} buffers, {} bytes idle in {} buffers\n", heading,
                 target.name(), usage.usedBytes, usage.usedBuffers,
                 usage.heldBytes - usage.usedBytes, usage.heldBuffers - usage.usedBuffers);
        std::fputs(report.c_str(), stdout);
    });
}

af_err af_device_gc() {
    return guard(__func__, [&] {
        runtime::Device& device = runtime::activeDevice();
        device.pool().trim();
        if (const auto manager = runtime::managerOf(device.backend())) {
            manager->call("signal_memory_cleanup", manager->callbacks.signal_memory_cleanup);
        }
    });
}

af_err af_set_mem_step_size(size_t bytes) {
    return guard(__func__, [&] {
        constexpr size_t largest = size_t{1} << 40;
        if (bytes > largest) {
            badArgument(AF_ERR_ARG, "bytes", std::to_string(bytes), "at most 2^40");
        }
        activePool().setStepSize(bytes);
    });
}

af_err af_get_mem_step_size(size_t* bytes) {
    return guard(__func__, [&] { giveValue(bytes, "bytes", activePool().stepSize()); });
}
