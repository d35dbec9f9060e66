#pragma once

#include <anyfire/plugin/program.h>

#include <vector>

#include "graph/layout.hpp"
#include "plan/snapshot.hpp"

namespace anyfire::plan {

/// A scalar argument: the value of a snapshot's entry, or with none, a literal.
struct ScalarSource {
    int entry = none;
    uint64_t literal = 0;

    bool operator==(const ScalarSource&) const = default;
};

/// An afp_program being put together. Equal values, accesses and arguments are added only once.
class Program {
  public:
    Program(const graph::Nest& nest, int rowBegin, int rowEnd);

    /// `item` names the buffer to the planner.
    int addBuffer(int item, Type type);
    int addScalar(const ScalarSource& source, Type type);
    int addAccess(int buffer, const graph::IndexMap& map, int64_t span = 0);
    int addValue(afp_value_kind kind, Type type, std::array<int, 3> operands = {none, none, none},
                 int code = 0, int slot = none);
    void addSink(const afp_sink& sink) { sinks_.push_back(sink); }

    /// Ties each carried value to the next state whose number it was added with.
    void closeCarries(std::span<const int> nextStates);

    int valueCount() const { return static_cast<int>(values_.size()); }
    /// Whether it could still take the few values, accesses and arguments of one more node.
    bool hasRoom() const;

    const std::vector<int>& bufferItems() const { return bufferItems_; }
    const std::vector<ScalarSource>& scalars() const { return scalars_; }

    /// Valid while this object is unchanged.
    afp_program view() const;

  private:
    uint32_t axesOf(int access) const;
    uint32_t rowAxes() const { return (1U << rowEnd_) - (1U << rowBegin_); }
    uint32_t features() const;

    graph::Nest nest_;
    int rowBegin_;
    int rowEnd_;
    std::vector<afp_value> values_;
    std::vector<afp_access> accesses_;
    std::vector<afp_sink> sinks_;
    std::vector<int> bufferItems_;
    std::vector<afp_type> bufferTypes_;
    std::vector<ScalarSource> scalars_;
};

}  // namespace anyfire::plan
