// The few words in which CUDA and OpenCL C differ, so that one kernel text serves both.
#pragma once

#include <initializer_list>
#include <string_view>
#include <utility>

#include "gpu/device.hpp"

namespace anyfire::gpu {

constexpr int warpSize = 32;

/// Defines the types s8 to u64, f32 and f64, and these macros:
///   KERNEL(groupSize) name(...)   an entry point;  FUNCTION  a helper
///   GLOBAL, IN_LOCAL              where a pointer points;  LOCAL  declares a group's array
///   THREAD, GROUP                 u32 places along the first dimension
///   BARRIER(), MUL_HIGH(a, b), POPCOUNT(a), ATOMIC_ADD(pointer, u32)
///   AWAIT_PREVIOUS()              must open a kernel that is launched with Grid::startsEarly
std::string prelude(const Traits& traits);

/// Whether a kernel can be set up while the one before it still runs.
bool startsEarly(const Traits& traits);

/// The type that holds an element in kernel source. An f16 is held as its bits.
const char* typeName(afp_type type);

/// The built-in vector of `lanes` real elements, whose members are x, y, z and w.
std::string packName(Dialect dialect, afp_type type, int lanes);

afp_type unsignedOfSize(size_t bytes);

inline bool isFloat(afp_type type) { return type == AFP_F32 || type == AFP_F64; }
inline bool isComplex(afp_type type) { return type == AFP_C32 || type == AFP_C64; }
inline bool isSignedInteger(afp_type type) {
    return type == AFP_S8 || type == AFP_S16 || type == AFP_S32 || type == AFP_S64;
}

using Substitutions = std::initializer_list<std::pair<std::string_view, std::string_view>>;

/// The pattern with each $name that is listed replaced.
std::string expand(std::string_view pattern, Substitutions substitutions);

}  // namespace anyfire::gpu
