#include "graph/walk.hpp"

#include <algorithm>

namespace anyfire::graph {

std::vector<NodePtr> nodesUnder(const NodePtr& root) {
    std::vector<NodePtr> nodes{root};
    for (size_t next = 0; next < nodes.size(); ++next) {
        Operands operands;
        nodes[next]->copyOperands(operands);
        for (NodePtr& operand : operands) {
            // One that is in the list has a third owner, besides its user and this copy.
            const bool isListed = operand.use_count() > 2 &&
                                  std::find(nodes.begin(), nodes.end(), operand) != nodes.end();
            if (operand && !isListed) {
                nodes.push_back(std::move(operand));
            }
        }
    }
    return nodes;
}

std::optional<Storage> resolveViews(const NodePtr& node) {
    if (node->isStored()) {
        return node->storage();
    }
    const Dims& dims = node->dims;
    const Nest nest{maxDims, {dims[0], dims[1], dims[2], dims[3]}};
    std::optional<IndexMap> map = IndexMap::dense(nest);
    NodePtr source = node;
    for (Operands operands; map && source->copyOperands(operands); source = operands[0]) {
        if (source->kind != Kind::view) {
            return std::nullopt;
        }
        map = compose(nest, *map, *source->layout).map;
    }
    if (map) {
        map = compose(nest, *map, Layout::strided(source->dims, source->storage().strides)).map;
    }
    if (!map) {
        return std::nullopt;
    }

    Storage resolved{source->storage().buffer, source->storage().offset + map->origin};
    // A dim of 1 gets the stride that would run on from the dim before.
    int64_t runningOn = 1;
    for (int dim = 0; dim < maxDims; ++dim) {
        resolved.strides[dim] = dims[dim] > 1 ? map->stride[dim] : runningOn;
        runningOn = resolved.strides[dim] * dims[dim];
    }
    return resolved;
}

}  // namespace anyfire::graph
