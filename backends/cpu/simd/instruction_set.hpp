#pragma once

namespace anyfire::cpu {

/// Baseline is what every processor of the architecture has: NEON on Arm, no vectors on x86.
enum class InstructionSet { Baseline, Avx2, Avx512 };

inline constexpr const char* instructionSetVariable = "ANYFIRE_CPU_ISA";

/// The widest that this processor runs, and that the variable allows. Fixed at the first call.
InstructionSet instructionSet();

const char* nameOf(InstructionSet set);

/// False if the variable is set to something that names no instruction set.
bool instructionSetVariableIsValid();

}  // namespace anyfire::cpu
