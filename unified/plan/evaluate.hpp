// When work runs. Plans and pending reductions belong to a thread, so threads share no lock here.
#pragma once

#include <span>

#include "graph/node.hpp"

namespace anyfire::plan {

/// Stores each root that is lazy.
void evaluate(std::span<const graph::NodePtr* const> roots);
void evaluate(const graph::NodePtr& root);

/// Stores the outputs of a recurrence, whose carry nodes refer to `nextStates` by number.
void evaluateRecurrence(std::span<const graph::NodePtr> outputs,
                        std::span<const graph::NodePtr> nextStates);

/// Notes a lazy reduction that a user holds. One too many runs the others.
void notePending(const graph::NodePtr& reduction);
/// Runs the noted reductions that are still held and still lazy.
void evaluatePending();

/// Pending reductions keep their inputs alive, so they are run before this gives up.
runtime::BufferPtr allocate(runtime::Device& device, const Dims& dims, Type type);

struct Counters {
    uint64_t programs = 0;
    uint64_t plans = 0;
};

/// What this thread has launched and planned so far.
Counters counters();

}  // namespace anyfire::plan
