// Chooses the targets that Highway compiles each kernel for. Include it before any Highway header.
#pragma once

#include "cpu/simd/instruction_set.hpp"

// The one-lane fallback compiles several times faster than the emulated vectors.
#define HWY_BROKEN_EMU128 1
#include <hwy/detect_compiler_arch.h>
#if HWY_ARCH_X86
#define HWY_DISABLED_TARGETS (~(HWY_SCALAR | HWY_AVX2 | HWY_AVX3))
#elif HWY_ARCH_ARM
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#endif

namespace anyfire::cpu {

template <class Function>
Function* forThisCpu(Function* baseline, decltype(baseline) avx2, decltype(baseline) avx512) {
    if (avx512 != nullptr && instructionSet() >= InstructionSet::Avx512) {
        return avx512;
    }
    return avx2 != nullptr && instructionSet() >= InstructionSet::Avx2 ? avx2 : baseline;
}

}  // namespace anyfire::cpu

/// HWY_DYNAMIC_DISPATCH, without the need for Highway's library.
#define ANYFIRE_DISPATCH(function) \
    forThisCpu(&HWY_STATIC_DISPATCH(function), HWY_CHOOSE_AVX2(function), HWY_CHOOSE_AVX3(function))
