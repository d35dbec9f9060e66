// What a program does, in the terms that schedules are chosen by.
#pragma once

#include "gpu/plan/form.hpp"

namespace anyfire::gpu {

struct Census {
    explicit Census(const afp_program& program);

    int64_t points = 1;
    Axes row;
    Axes kept;
    /// The access that moves the most memory, if one moves about an element for each point.
    const afp_access* leader = nullptr;
    /// The bytes that a point reads from the different buffers of that kind, and at least 1.
    int streamedBytes = 0;
    int loads = 0;
    /// The widest element that is loaded or stored.
    int widestBytes = 1;
    bool movesComplex = false;
    bool hasIndexedLoad = false;
    bool hasPosition = false;
    /// A reduction's result depends on the order of its terms.
    bool roundsByOrder = false;
    /// The most values that one Philox call gives for any of the program's types; 0 without any.
    int randomsPerCall = 0;
    int reductions = 0;
    /// Their accumulators' bytes together, with room for alignment.
    int stateBytes = 0;
    /// How often the row is walked.
    int passes = 1;
    /// About how many instructions a point takes.
    int weight = 1;
};

int64_t pointsOf(const afp_program& program, const Axes& axes);

/// The axis with the smallest stride that is not zero, if there is one.
int32_t fastestAxis(const afp_program& program, const afp_access& access);

/// In the order in which `access` lies in memory, with the axes that it ignores last.
Axes inMemoryOrder(Axes axes, const afp_access* access);

bool movesAlong(const afp_access& access, const Axes& axes);
bool isWritten(const afp_program& program, int access);

constexpr int64_t ceilDivide(int64_t count, int64_t size) { return (count + size - 1) / size; }

}  // namespace anyfire::gpu
