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
    bool prefetches;
};

/// By access: the loads that are too large to be in a core's cache, and that no other load walks
/// just ahead of, as happens in a stencil.
std::vector<bool> accessesWorthPrefetching(const afp_program& program);

/// The index is uniform.
InstructionPointer makeLoad(const LoadRequest& request);

/// The index and the guard have lanes of their own, and the access has not.
InstructionPointer makeGather(const LoadRequest& request);

/// For an access that Schedule::isTransposed: reads ahead along the innermost loop.
InstructionPointer makePanelLoad(const LoadRequest& request, const afp_access& access,
                                 const Schedule& schedule, FrameLayout& layout);

/// Where a tile packs rows: copies each row's one lane of `source` to all the lanes of that row.
InstructionPointer makeExpansion(const Schedule& schedule, int result, int source,
                                 size_t elementBytes);

InstructionPointer makeCoordinate(const Addressing* numbers, int result, size_t elementBytes);

/// With `streams`, a dense store goes past the caches.
InstructionPointer makeStore(const Addressing* to, int value, bool streams);

}  // namespace anyfire::cpu
