// Fusion: which items are stored, and which of those share a program.
#pragma once

#include "plan/lowering.hpp"

namespace anyfire::plan {

struct Fused {
    Group group;
    Lowered lowered;
};

/// The programs in the order to run them. Marks the further items that have to be tasks.
std::vector<Fused> fuse(Items& items, const Snapshot& snapshot);

/// Whether the device's plugin will run the program.
bool accepts(const runtime::Device& device, const afp_program& program);

}  // namespace anyfire::plan
