#include "plan/items.hpp"

#include <algorithm>

#include "plan/op_table.hpp"

namespace anyfire::plan {
namespace {

using graph::Kind;

int ownCost(const graph::Node& node) {
    switch (node.kind) {
        case Kind::apply: return opTable[node.code].cost == OpInfo::Cost::COSTLY ? costlyOp : 1;
        case Kind::select: return 1;
        case Kind::random:
        case Kind::fold: return costlyOp;
        default: return 0;
    }
}

Item computedItem(const Snapshot::Entry& entry, const Items& earlier) {
    const graph::Node& node = *entry.node;
    Item item;
    item.kind = node.kind;
    std::copy(entry.operands.begin(), entry.operands.end(), item.operands.begin());
    if (node.layout) {
        item.layout = *node.layout;
    }
    item.isWorthStoring = isWorthStoring(node);
    item.isPublished = entry.keep || entry.outlives;
    item.isTask = entry.keep || graph::isReduction(node.kind);
    item.cost = ownCost(node);
    for (const int operand : item.operands) {
        if (operand != none && !earlier[operand].isTask) {
            item.cost = std::min(item.cost + earlier[operand].cost, AFP_MAX_VALUES);
        }
    }
    return item;
}

}  // namespace

bool isSink(Kind kind) {
    return kind == Kind::scanInclusive || kind == Kind::scanExclusive || kind == Kind::compact ||
           kind == Kind::scatter;
}

Items itemsOf(const Snapshot& snapshot) {
    Items items;
    Items rawBuffers;
    items.reserve(snapshot.entries().size());
    for (const Snapshot::Entry& entry : snapshot.entries()) {
        const graph::Node& node = *entry.node;
        Item item = entry.isLeaf ? Item{} : computedItem(entry, items);
        item.node = &node;
        item.entry = static_cast<int>(items.size());
        if (entry.isLeaf && !node.storage().isDense(node.dims)) {
            rawBuffers.push_back(item);
            item.kind = Kind::view;
            item.layout = graph::Layout::strided(node.dims, node.storage().strides);
            item.operands[0] = static_cast<int>(snapshot.entries().size() + rawBuffers.size()) - 1;
        }
        items.push_back(item);
    }
    items.insert(items.end(), rawBuffers.begin(), rawBuffers.end());
    return items;
}

}  // namespace anyfire::plan
