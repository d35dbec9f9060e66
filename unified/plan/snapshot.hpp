#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "graph/node.hpp"

namespace anyfire::plan {

inline constexpr int none = AFP_NONE;

/// The graph under some roots, held still while other threads evaluate parts of it. Operands come
/// before their users. One object serves many evaluations, so that none of them allocates.
class Snapshot {
  public:
    struct Entry {
        graph::NodePtr node;
        std::array<int16_t, graph::maxOperands> operands{none, none, none, none};
        int uses = 0;
        bool isLeaf = false;
        /// It must be stored.
        bool keep = false;
        /// It can still be asked for once the roots are stored.
        bool outlives = false;
        /// Filled while a plan runs.
        runtime::BufferPtr result;
    };

    /// `nextStates` are what a recurrence among the roots carries from step to step.
    void take(std::span<const graph::NodePtr* const> roots,
              std::span<const graph::NodePtr> nextStates);
    void clear();

    std::span<Entry> entries() { return entries_; }
    std::span<const Entry> entries() const { return entries_; }
    std::span<const int> nextStates() const { return nextStates_; }
    runtime::Device& device() const { return entries_.front().node->device; }

    /// All that a plan depends on: structure, types and shapes, but no scalar or address.
    std::string_view key() const;

  private:
    int visit(graph::NodePtr&& node);
    void decideWhatToKeep();
    void writeKey();

    std::vector<Entry> entries_;
    std::vector<int> nextStates_;
    /// Only grows; the key is its first `keyWords_`.
    std::vector<int64_t> key_;
    size_t keyWords_ = 0;
};

/// Whether storing the node could beat computing it again: it does real work, and is no larger
/// than all its inputs together.
bool isWorthStoring(const graph::Node& node);

}  // namespace anyfire::plan
