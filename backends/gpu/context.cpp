#include "gpu/context.hpp"

#include "gpu/dialect.hpp"
#include "gpu/plan/form.hpp"
#include "support/failure.hpp"
#include "system/text.hpp"

namespace anyfire::gpu {

afp_memory Context::counters() {
    std::call_once(countersMade_, [this] {
        constexpr size_t bytes = arrivalCounters * sizeof(uint32_t);
        if (counters_ == nullptr) {
            counters_ = device_.allocate(bytes);
        }
        device_.zero(counters_, bytes);
    });
    return counters_;
}

Scratch::Scratch(Device& device, size_t bytes) : device_(device) {
    if (bytes == 0) {
        return;
    }
    const afp_host& host = device.host();
    memory_ = host.borrow(host.context, bytes);
    if (memory_ == nullptr) {
        throw support::Failure(AFP_OUT_OF_MEMORY,
                               text("the device has no room for {} bytes of scratch", bytes));
    }
}

Scratch::~Scratch() {
    if (memory_ != nullptr) {
        const afp_host& host = device_.host();
        host.give_back(host.context, memory_);
    }
}

Grid lineOfGroups(const Traits& traits, int64_t groups, int groupSize) {
    if (groups > INT32_MAX) {
        throw support::Failure(
            AFP_FAILED,
            text("the work needs {} groups, and a launch has at most {}", groups, INT32_MAX));
    }
    Grid grid;
    grid.groups[0] = static_cast<uint32_t>(groups);
    grid.groupSize[0] = static_cast<uint32_t>(groupSize);
    grid.startsEarly = startsEarly(traits);
    return grid;
}

}  // namespace anyfire::gpu
