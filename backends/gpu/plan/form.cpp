#include "gpu/plan/form.hpp"

#include <algorithm>
#include <string>

namespace anyfire::gpu {

uint32_t Axes::mask() const {
    uint32_t bits = 0;
    for (const int32_t axis : *this) {
        bits |= 1U << axis;
    }
    return bits;
}

Digest digestOf(const Form& form) {
    const std::array<size_t, 3> counts = {form.values.size(), form.sinks.size(),
                                          form.accesses.size()};
    std::string bytes;
    for (const std::string_view part :
         {bytesOfOne(counts), bytesOfOne(form.tiling), bytesOfOne(form.signature),
          bytesOf(form.values), bytesOf(form.sinks), bytesOf<AccessForm>(form.accesses),
          bytesOf(form.bufferTypes)}) {
        bytes += part;
    }
    return digestOf(bytes);
}

std::vector<int> stagesOf(std::span<const afp_value> values) {
    std::vector<int> stages(values.size());
    for (size_t id = 0; id < values.size(); ++id) {
        for (const int32_t operand : values[id].operands) {
            if (operand != AFP_NONE) {
                stages[id] = std::max(stages[id], stages[operand]);
            }
        }
        if (values[id].kind == AFP_REDUCE) {
            ++stages[id];
        }
    }
    return stages;
}

}  // namespace anyfire::gpu
