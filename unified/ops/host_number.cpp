#include "ops/host_number.hpp"

#include <array>

#include "ops/primitives/primitives.hpp"

namespace anyfire::ops {
namespace {

/// Converts on the host, since a device may have no f64.
template <class Part>
HostNumber fetchAs(const Array& single) {
    std::array<Part, 2> parts{};
    download(single, parts.data());
    return {static_cast<double>(parts[0]), static_cast<double>(parts[1])};
}

}  // namespace

HostNumber fetchNumber(const Array& single) {
    const Array wide = widened(single);
    switch (partType(wide.type())) {
        case f32: return fetchAs<float>(wide);
        case s32: return fetchAs<int32_t>(wide);
        case u32: return fetchAs<uint32_t>(wide);
        case s64: return fetchAs<int64_t>(wide);
        case u64: return fetchAs<uint64_t>(wide);
        default: return fetchAs<double>(wide);
    }
}

}  // namespace anyfire::ops
