// The smallest backend: one device whose memory is the host's, and only the required slots.
#include <anyfire/plugin.h>

#include <cstdlib>
#include <cstring>
#include <new>

#include "interpreter.hpp"

struct afp_device {};

struct afp_prepared {
    example::Program program;
};

namespace {

thread_local const char* failure = "";

afp_result fail(afp_result result, const char* words) {
    failure = words;
    return result;
}

char* at(afp_memory memory, size_t offset) { return static_cast<char*>(memory) + offset; }

afp_result open(const afp_open_request* request, const afp_report* report) {
    // A real backend names its driver's files during the survey, starts the driver only after it,
    // and calls report->finding() for whatever stands in the way.
    if (request->depth != AFP_OPEN_SURVEY) {
        const afp_device_info device = {.name = "Example interpreter",
                                        .platform = "example",
                                        .toolkit = "none",
                                        .compute = "1",
                                        .kind = AFP_DEVICE_CPU,
                                        .memory_bytes = uint64_t{1} << 30,
                                        .compute_units = 1,
                                        .has_f64 = 1,
                                        .is_default = 1};
        report->device(report->context, &device);
    }
    return AFP_OK;
}

afp_result openDevice(uint32_t, const afp_host*, const afp_report*, afp_device** device) {
    static afp_device only;
    *device = &only;
    return AFP_OK;
}

afp_result allocate(afp_device*, size_t bytes, afp_memory* memory) {
    return posix_memalign(memory, 64, bytes) == 0 ? AFP_OK
                                                  : fail(AFP_OUT_OF_MEMORY, "out of memory");
}

afp_result release(afp_device*, afp_memory memory) {
    std::free(memory);
    return AFP_OK;
}

afp_result copyToDevice(afp_device*, afp_memory target, size_t offset, const void* source,
                        size_t bytes) {
    std::memcpy(at(target, offset), source, bytes);
    return AFP_OK;
}

afp_result copyToHost(afp_device*, void* target, afp_memory source, size_t offset, size_t bytes) {
    std::memcpy(target, at(source, offset), bytes);
    return AFP_OK;
}

afp_result copyOnDevice(afp_device* device, afp_memory target, size_t targetOffset,
                        afp_memory source, size_t sourceOffset, size_t bytes) {
    return copyToDevice(device, target, targetOffset, at(source, sourceOffset), bytes);
}

afp_result prepare(afp_device*, const afp_program* program, afp_prepared** prepared) {
    if (const char* lack = example::whatIsLacking(*program)) {
        return fail(AFP_UNSUPPORTED, lack);
    }
    try {
        *prepared = new afp_prepared{example::Program(*program)};
        return AFP_OK;
    } catch (const std::bad_alloc&) {  // No exception may leave a plugin.
        return fail(AFP_OUT_OF_MEMORY, "out of memory");
    }
}

afp_result launch(afp_prepared* prepared, const afp_arguments* arguments) {
    prepared->program.run(*arguments);
    return AFP_OK;
}

}  // namespace

const afp_plugin* anyfire_plugin() {
    static const afp_plugin table = [] {
        afp_plugin slots{};
        slots.size = sizeof slots;
        slots.abi_version = AFP_ABI_VERSION;
        slots.name = "example";
        slots.last_error = [] { return failure; };
        slots.open = open;
        slots.open_device = openDevice;
        slots.allocate = allocate;
        slots.release = release;
        slots.copy_to_device = copyToDevice;
        slots.copy_to_host = copyToHost;
        slots.copy_on_device = copyOnDevice;
        slots.synchronize = [](afp_device*) { return AFP_OK; };
        slots.prepare = prepare;
        slots.launch = launch;
        slots.discard = [](afp_prepared* prepared) { delete prepared; };
        return slots;
    }();
    return &table;
}
