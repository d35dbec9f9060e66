// Calls into a plugin's afp_math, and the way round for what it declines.
#pragma once

#include <anyfire/plugin/math.h>

#include <array>
#include <limits>

#include "ops/primitives/primitives.hpp"
#include "runtime/selection.hpp"

namespace anyfire::ops {

/// Libraries count a matrix's sides in 32 bits.
inline constexpr int64_t maxLibrarySize = std::numeric_limits<int32_t>::max();

class Declined : public Error {
  public:
    explicit Declined(const runtime::Device& device);
};

/// Null where the plugin has no such slot.
template <class Function>
Function slotOf(const runtime::Device& device, Function afp_math::*slot) {
    const afp_math* table = device.plugin().math;
    if (table == nullptr) {
        return nullptr;
    }
    const auto* end = reinterpret_cast<const char*>(&(table->*slot) + 1);
    return end <= reinterpret_cast<const char*>(table) + table->size ? table->*slot : nullptr;
}

/// False if the plugin declines.
template <class Function, class... Arguments>
bool tryLibrary(const runtime::Device& device, Function afp_math::*slot, Arguments... arguments) {
    const Function function = slotOf(device, slot);
    const afp_result result = function ? function(device.handle(), arguments...) : AFP_UNSUPPORTED;
    if (result == AFP_UNSUPPORTED) {
        return false;
    }
    device.check(result);
    return true;
}

/// Throws Declined, for hereOrOnHost() to catch.
template <class Function, class... Arguments>
void callLibrary(const runtime::Device& device, Function afp_math::*slot, Arguments... arguments) {
    if (!tryLibrary(device, slot, arguments...)) {
        throw Declined(device);
    }
}

/// copyTo(), which lets a null array through.
Array sendTo(runtime::Device& device, const Array& array);

template <size_t count>
std::array<Array, count> sendTo(runtime::Device& device, std::array<Array, count> arrays) {
    for (Array& array : arrays) {
        array = sendTo(device, array);
    }
    return arrays;
}

/// body(inputs...), on the inputs' device if its plugin has `slot` and declines nothing. Otherwise
/// the whole of `body` runs on the CPU plugin, so that data crosses only once each way.
template <class Function, class Body, class... Others>
auto hereOrOnHost(Function afp_math::*slot, const Body& body, const Array& first,
                  const Others&... others) {
    runtime::Device& home = first.device();
    if (slotOf(home, slot) != nullptr) {
        try {
            return body(first, others...);
        } catch (const Declined&) {
            if (home.backend() == AF_BACKEND_CPU) {
                throw;
            }
        }
    }
    runtime::Device& host = runtime::hostDevice();
    const auto onHost = [&](const auto&... copies) {
        const runtime::DeviceScope scope(host);
        return sendTo(home, body(copies...));
    };
    return onHost(sendTo(host, first), sendTo(host, others)...);
}

/// Matrix number `batch` of a dense stored array.
afp_matrix matrixAt(const Array& matrices, int64_t batch = 0);

inline afp_pointer pointerAt(const Array& matrices, int64_t batch = 0) {
    return matrixAt(matrices, batch).data;
}

inline int64_t batchCount(const Array& matrices) { return matrices.dims().elements(2, maxDims); }

/// Fails with AF_ERR_NOT_SUPPORTED unless the option is AF_MAT_NONE, AF_MAT_TRANS or AF_MAT_CTRANS.
afp_transposition transpositionOf(std::string_view name, af_mat_prop option, Type type);

/// Fails with AF_ERR_TYPE unless the type is f32, f64, c32 or c64.
void requireLibraryType(std::string_view name, Type type);

}  // namespace anyfire::ops
