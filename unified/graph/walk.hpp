#pragma once

#include <vector>

#include "graph/node.hpp"

namespace anyfire::graph {

/// Each node that computing `root` involves, once: itself, lazy operands, and the stored leaves.
std::vector<NodePtr> nodesUnder(const NodePtr& root);

/// Where a stored array, or a chain of views of one, has its elements, if strides can say it.
std::optional<Storage> resolveViews(const NodePtr& node);

}  // namespace anyfire::graph
