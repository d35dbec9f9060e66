#include "plan/snapshot.hpp"

#include <bit>

namespace anyfire::plan {

using graph::Kind;

bool isWorthStoring(const graph::Node& node) {
    const bool doesWork = node.kind == Kind::apply || node.kind == Kind::select ||
                          node.kind == Kind::gather || node.kind == Kind::fold;
    return doesWork && !node.isTraced && node.dims.elements() <= node.weight.inputElements;
}

void Snapshot::take(std::span<const graph::NodePtr* const> roots,
                    std::span<const graph::NodePtr> nextStates) {
    for (const graph::NodePtr* root : roots) {
        Entry& entry = entries_[visit(*root)];
        entry.keep = !entry.isLeaf;
    }
    for (const graph::NodePtr& state : nextStates) {
        nextStates_.push_back(visit(state));
    }
    decideWhatToKeep();
    writeKey();
}

void Snapshot::clear() {
    entries_.clear();
    nextStates_.clear();
    key_.clear();
}

std::string_view Snapshot::key() const {
    return {reinterpret_cast<const char*>(key_.data()), key_.size() * sizeof(int64_t)};
}

int Snapshot::visit(graph::NodePtr node) {
    // A node that was seen has a third owner, besides its user and this argument.
    if (node.use_count() > 2) {
        for (int index = static_cast<int>(entries_.size()); index-- > 0;) {
            if (entries_[index].node == node) {
                return index;
            }
        }
    }
    Entry entry;
    graph::Operands operands;
    entry.isLeaf = !node->copyOperands(operands);
    for (int i = 0; i < graph::maxOperands; ++i) {
        if (operands[i]) {
            const int operand = visit(std::move(operands[i]));
            entry.operands[i] = static_cast<int16_t>(operand);
            ++entries_[operand].uses;
        }
    }
    entry.node = std::move(node);
    entries_.push_back(std::move(entry));
    return static_cast<int>(entries_.size()) - 1;
}

void Snapshot::decideWhatToKeep() {
    for (auto entry = entries_.rbegin(); entry != entries_.rend(); ++entry) {
        graph::Node& node = *entry->node;
        if (entry->isLeaf || entry->keep || node.kind == Kind::scalar) {
            entry->outlives = false;
            continue;
        }
        entry->outlives |= entry->node.use_count() > entry->uses + 1;
        if (!entry->outlives) {
            continue;
        }
        // A reduction computed again might add in another order, and so change its value.
        const bool isRepeat = node.wasComputed.exchange(true, std::memory_order_relaxed);
        entry->keep = graph::isReduction(node.kind) || (isRepeat && isWorthStoring(node));
        for (const int operand : entry->operands) {
            if (operand != none && !entry->keep) {
                entries_[operand].outlives = true;
            }
        }
    }
}

void Snapshot::writeKey() {
    key_.push_back(reinterpret_cast<intptr_t>(&device()));
    key_.push_back(static_cast<int64_t>(nextStates_.size()));
    key_.insert(key_.end(), nextStates_.begin(), nextStates_.end());
    for (const Entry& entry : entries_) {
        const graph::Node& node = *entry.node;
        const bool isStrided = entry.isLeaf && !node.storage().isDense(node.dims);
        const int flags = int{entry.keep} | int{entry.outlives} << 1 | int{isStrided} << 2;
        const Kind kind = entry.isLeaf ? Kind::stored : node.kind;
        const std::array<int16_t, 4> header{
            static_cast<int16_t>(kind), static_cast<int16_t>(node.type),
            static_cast<int16_t>(entry.isLeaf ? 0 : node.code), static_cast<int16_t>(flags)};
        key_.insert(key_.end(), {std::bit_cast<int64_t>(header), node.dims[0], node.dims[1],
                                 node.dims[2], node.dims[3]});
        if (isStrided) {
            key_.insert(key_.end(), node.storage().strides.begin(), node.storage().strides.end());
        }
        if (kind == Kind::stored || kind == Kind::scalar) {
            continue;
        }
        key_.insert(key_.end(),
                    {std::bit_cast<int64_t>(entry.operands), node.row.inner, node.row.length});
        if (const graph::Layout* layout = node.layout.get()) {
            key_.insert(key_.end(),
                        {layout->rank, layout->origin, static_cast<int64_t>(node.bits)});
            key_.insert(key_.end(), layout->extent.begin(), layout->extent.begin() + layout->rank);
            key_.insert(key_.end(), layout->stride.begin(), layout->stride.begin() + layout->rank);
        }
    }
}

}  // namespace anyfire::plan
