// The graph as the planner works on it.
#pragma once

#include <vector>

#include "plan/snapshot.hpp"

namespace anyfire::plan {

/// A snapshot's entry, except that a strided leaf is two items: a view, and the raw buffer under
/// it.
struct Item {
    graph::Kind kind = graph::Kind::stored;
    const graph::Node* node = nullptr;
    int entry = none;
    std::array<int, graph::maxOperands> operands{none, none, none, none};
    graph::Layout layout;
    /// Roughly the instructions that computing an element takes, down to leaves and reductions.
    int cost = 0;
    bool isWorthStoring = false;
    /// Its result goes back to its node, if it has one.
    bool isPublished = false;
    /// It is computed once, by some program, and read from there rather than computed again.
    bool isTask = false;

    Type type() const { return node->type; }
    const Dims& dims() const { return node->dims; }
    int64_t elements() const { return node->dims.elements(); }
};

/// The first ones match the snapshot's entries, index for index.
using Items = std::vector<Item>;

Items itemsOf(const Snapshot& snapshot);

/// The cost of an operation that the op table calls costly.
inline constexpr int costlyOp = 8;

/// Scans, compactions and scatters each take a program to themselves.
bool isSink(graph::Kind kind);

}  // namespace anyfire::plan
