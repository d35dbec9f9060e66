// Instructions that move lanes between buffers and registers. Registers may be AFP_NONE where
// program.h makes them optional.
#pragma once

#include "cpu/program/addressing.hpp"

namespace anyfire::cpu {

struct LoadRequest {
    const Addressing* from;
    int result;
    Shape shape;
    int index;
    bool indexIsWide;
    int guard;
    bool guardIsUniform;
    /// Whether dense lanes are used where they lie, rather than copied into the frame.
    bool inPlace;
};

/// The index is uniform.
InstructionPointer makeLoad(const LoadRequest& request);

/// The index and the guard have lanes of their own, and the access has not.
InstructionPointer makeGather(const LoadRequest& request);

/// For an access that Schedule::isTransposed: reads ahead along the innermost loop.
InstructionPointer makePanelLoad(const LoadRequest& request, const afp_access& access,
                                 const Schedule& schedule, FrameLayout& layout);

InstructionPointer makeCoordinate(const Addressing* numbers, int result, size_t elementBytes);

/// With `streams`, a dense store goes past the caches.
InstructionPointer makeStore(const Addressing* to, int value, bool streams);

}  // namespace anyfire::cpu
