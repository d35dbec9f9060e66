// The CPU plugin's table.
#include <anyfire/plugin.h>

#include "cpu/floating_point.hpp"
#include "cpu/machine.hpp"
#include "cpu/math/math.hpp"
#include "cpu/memory.hpp"
#include "cpu/program/plan.hpp"
#include "cpu/simd/instruction_set.hpp"
#include "cpu/sort/sort.hpp"
#include "cpu/workers.hpp"
#include "support/failure.hpp"
#include "support/report.hpp"
#include "system/environment.hpp"
#include "system/text.hpp"
#include "system/trace.hpp"

namespace anyfire::cpu {
namespace {

using support::guarded;

void warnOfSetting(const support::Report& report, const char* variable, const std::string& wanted) {
    report.finding({.cause = "bad-setting",
                    .summary = text("{} is ignored, because it is not {}", variable, wanted),
                    .evidence = {text("{}={}", variable,
                                      system::printable(system::variable(variable).value_or("")))},
                    .fixes = {text("unset {}", variable)},
                    .blocks = false});
}

afp_result open(const afp_open_request* request, const afp_report* sink) {
    return guarded([&] {
        const support::Report report(sink);
        report.dependsOnVariable(threadsVariable);
        report.dependsOnVariable(instructionSetVariable);
        if (request->depth == AFP_OPEN_SURVEY) {
            return;
        }
        if (system::variable(threadsVariable) && !requestedThreads()) {
            warnOfSetting(report, threadsVariable,
                          text("a whole number from 1 to {}", mostThreads));
        }
        if (!instructionSetVariableIsValid()) {
            warnOfSetting(report, instructionSetVariable, "baseline, avx2 or avx512");
        }
        reportMathLibraries(report, request->depth);
        const Processor processor = describeProcessor();
        report.device({.name = processor.name,
                       .platform = "CPU",
                       .toolkit = processor.vendor,
                       .compute = nameOf(instructionSet()),
                       .kind = AFP_DEVICE_CPU,
                       .memoryBytes = usableMemoryBytes(),
                       .computeUnits = threadCount(),
                       .isDefault = true});
    });
}

afp_result openDevice(uint32_t index, const afp_host* host, const afp_report*,
                      afp_device** device) {
    return guarded([&] {
        if (index != 0) {
            throw support::Failure(AFP_FAILED, text("there is no CPU device {}, only 0", index));
        }
        *device = new afp_device{host};
    });
}

afp_result allocate(afp_device*, size_t bytes, afp_memory* memory) {
    return guarded([&] { *memory = allocateHost(bytes).release(); });
}

afp_result release(afp_device*, afp_memory memory) {
    FreeHost()(memory);
    return AFP_OK;
}

afp_result copy(void* target, size_t targetOffset, const void* source, size_t sourceOffset,
                size_t bytes) {
    return guarded([&] {
        copyBytes(static_cast<std::byte*>(target) + targetOffset,
                  static_cast<const std::byte*>(source) + sourceOffset, bytes);
    });
}

afp_result prepare(afp_device*, const afp_program* program, afp_prepared** prepared) {
    return guarded(
        [&] { *prepared = reinterpret_cast<afp_prepared*>(makePlan(*program).release()); });
}

afp_result launch(afp_prepared* prepared, const afp_arguments* arguments) {
    return guarded([&] {
        trace(Topic::Launch, "cpu program {}", static_cast<const void*>(prepared));
        const DefaultFloatingPoint environment;
        execute(*reinterpret_cast<const Plan*>(prepared), *arguments);
    });
}

int32_t accepts(afp_device*, const afp_program* program) {
    bool accepted = (program->features & AFP_FEATURE_STAGES) == 0;
    guarded([&] { accepted = accepted || benefitsFromStaging(*program); });
    return accepted ? 1 : 0;
}

constexpr afp_plugin table = {
    .size = sizeof(afp_plugin),
    .abi_version = AFP_ABI_VERSION,
    .name = "cpu",
    .last_error = support::lastError,
    .open = open,
    .open_device = openDevice,
    .allocate = allocate,
    .release = release,
    .copy_to_device = [](afp_device*, afp_memory target, size_t offset, const void* source,
                         size_t bytes) { return copy(target, offset, source, 0, bytes); },
    .copy_to_host = [](afp_device*, void* target, afp_memory source, size_t offset,
                       size_t bytes) { return copy(target, 0, source, offset, bytes); },
    .copy_on_device = [](afp_device*, auto... arguments) { return copy(arguments...); },
    .synchronize = [](afp_device*) { return AFP_OK; },
    .prepare = prepare,
    .launch = launch,
    .discard = [](afp_prepared* prepared) { delete reinterpret_cast<Plan*>(prepared); },
    .accepts = accepts,
    .sort = [](afp_device* device,
               const afp_sort* request) { return guarded([&] { sort(*device, *request); }); },
    .math = &mathTable,
};

}  // namespace
}  // namespace anyfire::cpu

const afp_plugin* anyfire_plugin() { return &anyfire::cpu::table; }
