#include "faulty_plugin.hpp"

#include <anyfire/plugin/math.h>
#include <dlfcn.h>
#include <malloc.h>

#include <cstdlib>

using anyfire::test::PluginControls;

PluginControls* pluginControls() {
    static auto* const controls = new PluginControls;
    return controls;
}

namespace {

const afp_plugin* cpu = nullptr;
thread_local bool wasOurFault = false;

template <class Call>
afp_result unlessFaulted(const char* slot, const Call& call) {
    const auto& ask = pluginControls()->beforeCall;
    const afp_result fault = ask ? ask(slot) : AFP_OK;
    wasOurFault = fault != AFP_OK;
    return wasOurFault ? fault : call();
}

#define FORWARD(table, slot)                                                    \
    [](auto... arguments) {                                                     \
        return unlessFaulted(#slot, [&] { return table->slot(arguments...); }); \
    }

afp_result counted(afp_result result) {
    pluginControls()->liveObjects += result == AFP_OK ? 1 : 0;
    return result;
}

afp_result open(const afp_open_request* request, const afp_report* report) {
    for (const char* name : {"First faulty device", "Second faulty device"}) {
        const afp_device_info device{name,       "test", "none", "1", AFP_DEVICE_CPU,
                                     1ULL << 34, 1,      1,      0};
        if (request->depth != AFP_OPEN_SURVEY) {
            report->device(report->context, &device);
        }
    }
    return AFP_OK;
}

afp_result openDevice(uint32_t, const afp_host* host, const afp_report* report,
                      afp_device** device) {
    return unlessFaulted("open_device", [&] { return cpu->open_device(0, host, report, device); });
}

afp_result allocate(afp_device* device, size_t bytes, afp_memory* memory) {
    PluginControls& controls = *pluginControls();
    return counted(unlessFaulted("allocate", [&] {
        if (controls.allocatedBytes + bytes > controls.capacity) {
            return AFP_OUT_OF_MEMORY;
        }
        const afp_result result = cpu->allocate(device, bytes, memory);
        controls.allocatedBytes += result == AFP_OK ? malloc_usable_size(*memory) : 0;
        return result;
    }));
}

/// The memory goes even if the call fails, as a lost device's does.
afp_result release(afp_device* device, afp_memory memory) {
    pluginControls()->allocatedBytes -= malloc_usable_size(memory);
    --pluginControls()->liveObjects;
    const afp_result result = cpu->release(device, memory);
    return unlessFaulted("release", [&] { return result; });
}

#ifdef ONLY_REQUIRED_SLOTS

constexpr bool takesFeatures = false;

void addOptionalSlots(afp_plugin& table) {
    table.name = "bare";
    table.size = offsetof(afp_plugin, accepts);
}

#else

constexpr bool takesFeatures = true;

const afp_math mathTable = {.size = sizeof(afp_math),
                            .gemm = FORWARD(cpu->math, gemm),
                            .solve_triangular = FORWARD(cpu->math, solve_triangular),
                            .lu = FORWARD(cpu->math, lu),
                            .solve_lu = FORWARD(cpu->math, solve_lu),
                            .qr = FORWARD(cpu->math, qr),
                            .form_q = FORWARD(cpu->math, form_q),
                            .cholesky = FORWARD(cpu->math, cholesky),
                            .svd = FORWARD(cpu->math, svd),
                            .fft = FORWARD(cpu->math, fft),
                            .convolve = FORWARD(cpu->math, convolve),
                            .csr_product = FORWARD(cpu->math, csr_product)};

afp_result pass(const char* slot) {
    return unlessFaulted(slot, [] { return AFP_OK; });
}

void addOptionalSlots(afp_plugin& table) {
    table.accepts = cpu->accepts;
    table.sort = FORWARD(cpu, sort);
    table.math = &mathTable;
    table.signal = [](afp_device* device, afp_event** event) {
        *event = reinterpret_cast<afp_event*>(device);
        return counted(pass("signal"));
    };
    table.queue_wait = [](afp_device*, afp_event*) { return pass("queue_wait"); };
    table.host_wait = [](afp_event*) { return pass("host_wait"); };
    table.release_event = [](afp_event*) { --pluginControls()->liveObjects; };
    table.allocate_pinned = [](afp_device* device, size_t bytes, void** host) {
        return counted(
            unlessFaulted("allocate_pinned", [&] { return cpu->allocate(device, bytes, host); }));
    };
    table.release_pinned = [](afp_device* device, void* host) {
        --pluginControls()->liveObjects;
        cpu->release(device, host);
        return pass("release_pinned");
    };
}

#endif

afp_result prepare(afp_device* device, const afp_program* program, afp_prepared** prepared) {
    return counted(unlessFaulted("prepare", [&] {
        const bool isTaken = takesFeatures || program->features == 0;
        return isTaken ? cpu->prepare(device, program, prepared) : AFP_UNSUPPORTED;
    }));
}

void discard(afp_prepared* prepared) {
    --pluginControls()->liveObjects;
    cpu->discard(prepared);
}

afp_plugin makeTable() {
    void* library = dlopen(std::getenv(anyfire::test::cpuPluginVariable), RTLD_NOW);
    cpu = reinterpret_cast<decltype(&anyfire_plugin)>(dlsym(library, AFP_ENTRY_NAME))();
    afp_plugin table = {
        .size = sizeof(afp_plugin),
        .abi_version = AFP_ABI_VERSION,
        .name = "faulty",
        .last_error = [] { return wasOurFault ? anyfire::test::faultWords : cpu->last_error(); },
        .open = open,
        .open_device = openDevice,
        .allocate = allocate,
        .release = release,
        .copy_to_device = FORWARD(cpu, copy_to_device),
        .copy_to_host = FORWARD(cpu, copy_to_host),
        .copy_on_device = FORWARD(cpu, copy_on_device),
        .synchronize = FORWARD(cpu, synchronize),
        .prepare = prepare,
        .launch = FORWARD(cpu, launch),
        .discard = discard};
    addOptionalSlots(table);
    return table;
}

}  // namespace

const afp_plugin* anyfire_plugin() {
    static const afp_plugin table = makeTable();
    return &table;
}
