// Turns a group of tasks into one program.
#pragma once

#include <optional>

#include "plan/items.hpp"
#include "plan/program.hpp"

namespace anyfire::plan {

/// Tasks that share a loop nest over `elements` points. A task has either that many elements, or
/// one for each row.
struct Group {
    std::vector<int> tasks;  // each after those it reads
    int64_t elements = 0;
    std::optional<graph::Row> row;
    /// Tasks that only this group reads, and which so need no buffer.
    std::vector<int> unstored;
    /// For a recurrence, the items that become its next states.
    std::vector<int> nextStates;
};

struct Lowered {
    /// Absent if the tasks cannot share a program as things stand.
    std::optional<Program> program;
    /// Then, an item to store first, after which they might; or none.
    int culprit = none;
    /// The items other than tasks whose arithmetic the program does.
    std::vector<int> computed;
};

Lowered lower(const Items& items, const Group& group);

}  // namespace anyfire::plan
