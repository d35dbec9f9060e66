#include "cpu/simd/instruction_set.hpp"

#include <algorithm>
#include <optional>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#include "system/environment.hpp"

namespace anyfire::cpu {
namespace {

InstructionSet widestSupported() {
#ifdef __x86_64__
    // Not every compiler's __builtin_cpu_supports knows F16C.
    unsigned unused = 0;
    unsigned features = 0;
    __get_cpuid(1, &unused, &unused, &features, &unused);
    if ((features & bit_F16C) != 0 && __builtin_cpu_supports("avx2") &&
        __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2")) {
        const bool wide = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
        return wide ? InstructionSet::Avx512 : InstructionSet::Avx2;
    }
#endif
    return InstructionSet::Baseline;
}

std::optional<InstructionSet> widestAllowed() {
    const std::optional<std::string> setting = system::variable(instructionSetVariable);
    if (!setting) {
        return InstructionSet::Avx512;
    }
    std::string name = system::lowercase(*setting);
    std::erase(name, '-');
    for (const auto set :
         {InstructionSet::Baseline, InstructionSet::Avx2, InstructionSet::Avx512}) {
        if (name == system::lowercase(nameOf(set))) {
            return set;
        }
    }
    return std::nullopt;
}

}  // namespace

InstructionSet instructionSet() {
    static const InstructionSet chosen =
        std::min(widestSupported(), widestAllowed().value_or(InstructionSet::Avx512));
    return chosen;
}

const char* nameOf(InstructionSet set) {
    switch (set) {
        case InstructionSet::Avx512: return "AVX512";
        case InstructionSet::Avx2: return "AVX2";
        default: return "baseline";
    }
}

bool instructionSetVariableIsValid() { return widestAllowed().has_value(); }

}  // namespace anyfire::cpu
