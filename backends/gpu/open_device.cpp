#include "gpu/open_device.hpp"

#include <mutex>

#include "support/failure.hpp"
#include "system/text.hpp"
#include "system/trace.hpp"

namespace anyfire::gpu {
namespace {

using support::guarded;

Vendor vendor;
std::mutex openMutex;

template <class Body>
afp_result opening(const afp_report* plainReport, Body&& body) noexcept {
    return guarded([&] {
        const support::Report report(plainReport);
        const std::lock_guard lock(openMutex);
        body(report);
    });
}

afp_result open(const afp_open_request* request, const afp_report* plainReport) {
    return opening(plainReport,
                   [&](const support::Report& report) { vendor.open(*request, report); });
}

afp_result openDevice(uint32_t index, const afp_host* host, const afp_report* plainReport,
                      afp_device** device) {
    return opening(plainReport, [&](const support::Report& report) {
        *device = vendor.openDevice(index, *host, report).handle();
    });
}

Event& eventOf(afp_event* handle) { return *reinterpret_cast<Event*>(handle); }

afp_result allocate(afp_device* device, size_t bytes, afp_memory* memory) {
    return guarded([&] { *memory = OpenDevice::from(device).allocate(bytes); });
}

afp_result release(afp_device* device, afp_memory memory) {
    return guarded([&] { OpenDevice::from(device).release(memory); });
}

afp_result copyToDevice(afp_device* device, afp_memory target, size_t offset, const void* source,
                        size_t bytes) {
    return guarded([&] {
        if (bytes != 0) {
            OpenDevice::from(device).copyToDevice(target, offset, source, bytes);
        }
    });
}

afp_result copyToHost(afp_device* device, void* target, afp_memory source, size_t offset,
                      size_t bytes) {
    return guarded([&] {
        if (bytes != 0) {
            OpenDevice::from(device).copyToHost(target, source, offset, bytes);
        }
    });
}

afp_result copyOnDevice(afp_device* device, afp_memory target, size_t targetOffset,
                        afp_memory source, size_t sourceOffset, size_t bytes) {
    return guarded([&] {
        if (bytes != 0) {
            OpenDevice::from(device).copyOnDevice(target, targetOffset, source, sourceOffset,
                                                  bytes);
        }
    });
}

afp_result synchronize(afp_device* device) {
    return guarded([&] { OpenDevice::from(device).synchronize(); });
}

afp_result prepare(afp_device* device, const afp_program* program, afp_prepared** prepared) {
    return guarded([&] { *prepared = OpenDevice::from(device).engine().prepare(*program); });
}

afp_result launchPrepared(afp_prepared* prepared, const afp_arguments* arguments) {
    return guarded([&] { launch(*prepared, *arguments); });
}

void discardPrepared(afp_prepared* prepared) {
    guarded([&] { discard(prepared); });
}

int32_t accepts(afp_device* device, const afp_program* program) {
    bool accepted = true;  // so that a failure here shows, with its words, in prepare()
    guarded([&] { accepted = OpenDevice::from(device).engine().accepts(*program); });
    return accepted;
}

afp_result sort(afp_device* device, const afp_sort* request) {
    return guarded([&] { OpenDevice::from(device).engine().sort(*request); });
}

afp_result signal(afp_device* device, afp_event** event) {
    return guarded([&] {
        *event = reinterpret_cast<afp_event*>(OpenDevice::from(device).signal().release());
    });
}

afp_result queueWait(afp_device* device, afp_event* event) {
    return guarded([&] { OpenDevice::from(device).queueWait(eventOf(event)); });
}

afp_result hostWait(afp_event* event) {
    return guarded([&] { eventOf(event).waitOnHost(); });
}

void releaseEvent(afp_event* event) {
    guarded([&] { delete reinterpret_cast<Event*>(event); });
}

afp_result allocatePinned(afp_device* device, size_t bytes, void** host) {
    return guarded([&] { *host = OpenDevice::from(device).allocatePinned(bytes); });
}

afp_result releasePinned(afp_device* device, void* host) {
    return guarded([&] { OpenDevice::from(device).releasePinned(host); });
}

afp_result nativeHandle(afp_device* device, afp_native_kind kind, void** handle) {
    return guarded([&] { *handle = OpenDevice::from(device).nativeHandle(kind); });
}

afp_result launchSource(afp_device* device, const afp_source_launch* request) {
    return guarded([&] {
        const auto kernel =
            OpenDevice::from(device).engine().kernel(request->source, request->entry);
        const std::span arguments(request->arguments, request->argument_count);
        static_cast<CheckedKernel&>(*kernel).checkArguments(arguments);
        const Grid grid{std::to_array(request->groups), std::to_array(request->group_size)};
        trace(Topic::Launch, "{}: {} x {} x {} groups", request->entry, grid.groups[0],
              grid.groups[1], grid.groups[2]);
        kernel->launch(grid, arguments);
    });
}

afp_result handOver(afp_device* device, void* queue) {
    return guarded([&] { OpenDevice::from(device).handOver(queue); });
}

afp_result synchronizeAll(afp_device* device) {
    return guarded([&] { OpenDevice::from(device).synchronizeAll(); });
}

afp_result retainNative(afp_device* device, afp_native_kind kind) {
    return guarded([&] { OpenDevice::from(device).retainNative(kind); });
}

afp_plugin makeTable(const Vendor& chosen) {
    vendor = chosen;
    return {.size = sizeof(afp_plugin),
            .abi_version = AFP_ABI_VERSION,
            .name = vendor.name,
            .last_error = support::lastError,
            .open = open,
            .open_device = openDevice,
            .allocate = allocate,
            .release = release,
            .copy_to_device = copyToDevice,
            .copy_to_host = copyToHost,
            .copy_on_device = copyOnDevice,
            .synchronize = synchronize,
            .prepare = prepare,
            .launch = launchPrepared,
            .discard = discardPrepared,
            .accepts = accepts,
            .sort = sort,
            .signal = signal,
            .queue_wait = queueWait,
            .host_wait = hostWait,
            .release_event = releaseEvent,
            .allocate_pinned = allocatePinned,
            .release_pinned = releasePinned,
            .native_handle = nativeHandle,
            .launch_source = launchSource,
            .math = vendor.math,
            .hand_over = handOver,
            .synchronize_all = synchronizeAll,
            .retain_native = retainNative};
}

}  // namespace

void requireArgumentCount(size_t wanted, size_t given) {
    if (given != wanted) {
        throw support::Failure(AFP_FAILED,
                               text("the kernel takes {} arguments, but got {}", wanted, given));
    }
}

const afp_plugin* pluginTable(const Vendor& chosen) {
    static const afp_plugin table = makeTable(chosen);
    return &table;
}

}  // namespace anyfire::gpu
