// Element types, and single values of them on the host.
#pragma once

#include <af/defines.h>
#include <anyfire/plugin/base.h>

#include <cstdint>
#include <string_view>

namespace anyfire {

using Type = af_dtype;

constexpr afp_type toPlugin(Type type) { return static_cast<afp_type>(type); }
inline size_t sizeOf(Type type) { return afp_size_of(toPlugin(type)); }

constexpr bool isComplex(Type type) { return type == c32 || type == c64; }
constexpr bool isRealFloat(Type type) { return type == f16 || type == f32 || type == f64; }
constexpr bool isFloating(Type type) { return isRealFloat(type) || isComplex(type); }
constexpr bool isDouble(Type type) { return type == f64 || type == c64; }
constexpr bool isUnsigned(Type type) {
    return type == u8 || type == u16 || type == u32 || type == u64;
}
/// b8 is not one.
constexpr bool isInteger(Type type) { return !isFloating(type) && type != b8; }

/// The type of a complex type's parts; any other type itself.
constexpr Type partType(Type type) {
    if (isComplex(type)) {
        return type == c32 ? f32 : f64;
    }
    return type;
}

constexpr Type complexType(Type type) { return isDouble(type) ? c64 : c32; }

/// The type in which programs do arithmetic on this one: at least 32 bits wide.
constexpr Type computeType(Type type) {
    switch (type) {
        case f16: return f32;
        case b8:
        case s8:
        case s16: return s32;
        case u8:
        case u16: return u32;
        default: return type;
    }
}

/// The type of an operation on arrays of both types.
Type promote(Type left, Type right);

/// "f32".
std::string_view nameOf(Type type);

/// Fails with AF_ERR_TYPE if a caller's value is none of the 14 types.
void requireValid(Type type);

}  // namespace anyfire
