#include "gpu/emit/emit.hpp"

#include "gpu/emit/body.hpp"
#include "gpu/plan/schedules.hpp"
#include "system/strings.hpp"

namespace anyfire::gpu {
namespace {

struct Emitter {
    const char* entry;
    void (*write)(Body&);
};

constexpr Emitter emitters[] = {
    {"map_points", emitMap}, {"map_tiles", emitTranspose}, {"reduce_rows", emitReduce},
    {"scan_rows", emitScan}, {"carry_rows", emitCarry},    {"fill_bins", emitBins},
};

void defineParameters(Source& source, const Form& form) {
    const Signature& signature = form.signature;
    source.define("Index", text("typedef {} Index;", signature.isWide != 0 ? "s64" : "s32"));
    std::string fields;
    for (size_t slot = 0; slot < form.accesses.size(); ++slot) {
        const int32_t buffer = form.accesses[slot].buffer;
        if (buffer != AFP_NONE && source.isCuda()) {
            fields += text(" {}* start{};", typeName(form.bufferTypes[buffer]), slot);
        } else {
            fields += text(" s64 start{};", slot);
        }
    }
    if (signature.scalarCount > 0) {
        fields += text(" u64 scalar[{}];", signature.scalarCount);
    }
    fields += text(" Index number[{}];", signature.numberCount);
    source.define("Parameters", text("typedef struct {{{} }} Parameters;", fields));
    if (signature.isSpilled != 0) {
        source.define("p", "#define p (*spilled)");
    }
}

std::string headOf(const Source& source, const Form& form) {
    const Tiling& tiling = form.tiling;
    Names parameters;
    for (size_t buffer = 0; buffer < form.bufferTypes.size() && !source.isCuda(); ++buffer) {
        parameters.push_back(text("GLOBAL {}* b{}", typeName(form.bufferTypes[buffer]), buffer));
    }
    parameters.emplace_back(form.signature.isSpilled != 0 ? "const GLOBAL Parameters* spilled"
                                                          : "const Parameters p");
    std::string attribute;
    switch (tiling.joining) {
        case Joining::None: break;
        case Joining::LastGroup:
            parameters.emplace_back("GLOBAL u64* scratch, GLOBAL u32* arrivals");
            break;
        case Joining::SecondLaunch:
            parameters.emplace_back("GLOBAL u64* scratch, const u32 phase");
            break;
        case Joining::LookBack: parameters.emplace_back("GLOBAL u64* scratch"); break;
        case Joining::Cluster:
            attribute = text("__cluster_dims__({}, 1, 1) ", tiling.clusterSize);
            break;
    }
    // Groups that wait for others leave registers for more, so that those load meanwhile.
    const bool waits = tiling.joining == Joining::Cluster || tiling.joining == Joining::LookBack;
    constexpr int residentThreads = 1024;
    const std::string kernel = waits
                                   ? text(R"(extern "C" __global__ void __launch_bounds__({}, {}))",
                                          tiling.groupSize, residentThreads / tiling.groupSize)
                                   : text("KERNEL({})", tiling.groupSize);
    return text("{} {}{}({})", kernel, attribute, entryName(tiling.schedule),
                system::join(parameters, ", "));
}

}  // namespace

const char* entryName(Schedule schedule) { return emitters[static_cast<int>(schedule)].entry; }

std::string emit(const Form& form, const Traits& traits) {
    Source source(traits);
    defineParameters(source, form);
    source.line("AWAIT_PREVIOUS();");
    Body body(source, form);
    emitters[static_cast<int>(form.tiling.schedule)].write(body);
    return source.finish(headOf(source, form));
}

}  // namespace anyfire::gpu
