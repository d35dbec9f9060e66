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

    /// Work that a chain may take over.
    struct Work {
        afp_value_kind kind;  ///< AFP_APPLY, AFP_CAST or AFP_SELECT
        afp_type operandType;
        afp_type type;
        afp_op op = AFP_OP_COUNT;
    };
    std::optional<Work> work;
    /// Set for a dense store that goes past the caches, which a chain may take over too.
    const Addressing* streamsTo = nullptr;
    /// Set for a dense load whose next tile should be fetched while this one is worked on.
    const Addressing* prefetches = nullptr;
    /// Its result is mostly used where it lies, so its slot takes no room in the cache.
    bool seldomWrites = false;
};

Pass assemble(std::vector<Step> steps, Plan& plan);

}  // namespace anyfire::cpu
