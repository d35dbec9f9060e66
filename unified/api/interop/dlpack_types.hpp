// Element types as DLPack writes them.
#pragma once

#include <dlpack/dlpack.h>

#include "common/error.hpp"
#include "common/type.hpp"

namespace anyfire::api {

inline DLDataType toDlpack(Type type) {
    constexpr uint8_t boolCode = 6;  // kDLBool, which headers before DLPack 0.8 lack
    uint8_t code = isUnsigned(type) ? kDLUInt : kDLInt;
    if (isFloating(type)) {
        code = isComplex(type) ? kDLComplex : kDLFloat;
    } else if (type == b8) {
        code = boolCode;
    }
    return {code, static_cast<uint8_t>(8 * sizeOf(type)), 1};
}

inline Type fromDlpack(DLDataType given) {
    for (int number = 0; number < AFP_TYPE_COUNT; ++number) {
        const DLDataType ours = toDlpack(static_cast<Type>(number));
        if (ours.code == given.code && ours.bits == given.bits && given.lanes == 1) {
            return static_cast<Type>(number);
        }
    }
    badArgument(AF_ERR_TYPE, "tensor",
                text("type code {} of {} bits in {} lanes", given.code, given.bits, given.lanes),
                "an integer, bool, float or complex type that arrays have");
}

}  // namespace anyfire::api
