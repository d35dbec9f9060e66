// From a list of instructions to a pass: hoisting, fusing and giving registers their slots.
#pragma once

#include "cpu/program/plan.hpp"

namespace anyfire::cpu {

/// An instruction, with what assembly needs to know of it.
struct Step {
    InstructionPointer instruction;
    int level;
    std::vector<int> reads;  ///< may hold AFP_NONE
    std::vector<int> writes;
    /// Set for a row of the op table, which a chain may take over.
    afp_op op = AFP_OP_COUNT;
    afp_type operandType = AFP_TYPE_COUNT;
    /// Its result is mostly used where it lies, so its slot takes no room in the cache.
    bool seldomWrites = false;
};

Pass assemble(std::vector<Step> steps, Plan& plan);

}  // namespace anyfire::cpu
