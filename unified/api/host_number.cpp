#include "api/host_number.hpp"

#include "ops/primitives/primitives.hpp"

namespace anyfire::api {
namespace {

/// Converts on the host, since a device may have no f64.
template <class Part>
std::array<double, 2> partsOf(const ops::Array& array) {
    std::array<Part, 2> parts{};
    ops::download(array, parts.data());
    return {static_cast<double>(parts[0]), static_cast<double>(parts[1])};
}

std::array<double, 2> fetch(const ops::Array& array) {
    const ops::Array wide = ops::cast(array, computeType(array.type()));
    switch (partType(wide.type())) {
        case f32: return partsOf<float>(wide);
        case s32: return partsOf<int32_t>(wide);
        case u32: return partsOf<uint32_t>(wide);
        case s64: return partsOf<int64_t>(wide);
        case u64: return partsOf<uint64_t>(wide);
        default: return partsOf<double>(wide);
    }
}

}  // namespace

void giveNumber(double* real, double* imag, const ops::Array& array) {
    requireNotNull("real", real);
    if (isComplex(array.type())) {
        requireNotNull("imag", imag);
    }
    const std::array<double, 2> parts = fetch(array);
    *real = parts[0];
    if (imag != nullptr) {
        *imag = parts[1];
    }
}

}  // namespace anyfire::api
