#include "plan/snapshot.hpp"

#include <algorithm>
#include <bit>

namespace anyfire::plan {
namespace {

using graph::Kind;

constexpr size_t mostWordsPerEntry = 11 + 2 * graph::maxAxes;

/// Appends the entry's part of a key, and gives the end of it.
int64_t* writeWords(const Snapshot::Entry& entry, int64_t* next) {
    const graph::Node& node = *entry.node;
    const bool isStrided = entry.isLeaf && !node.storage().isDense(node.dims);
    const int flags = int{entry.keep} | int{entry.outlives} << 1 | int{isStrided} << 2;
    const Kind kind = entry.isLeaf ? Kind::stored : node.kind;
    const std::array<int16_t, 4> header{static_cast<int16_t>(kind), static_cast<int16_t>(node.type),
                                        static_cast<int16_t>(entry.isLeaf ? 0 : node.code),
                                        static_cast<int16_t>(flags)};
    *next++ = std::bit_cast<int64_t>(header);
    *next++ = std::bit_cast<int64_t>(entry.operands);
    if (kind == Kind::apply) {
        // Its shape follows from its operands'.
        return next;
    }
    for (int dim = 0; dim < maxDims; ++dim) {
        *next++ = node.dims[dim];
    }
    if (isStrided) {
        next = std::copy_n(node.storage().strides.begin(), maxDims, next);
    }
    if (kind == Kind::stored || kind == Kind::scalar) {
        return next;
    }
    *next++ = node.row.inner;
    *next++ = node.row.length;
    if (const graph::Layout* layout = node.layout.get()) {
        *next++ = layout->rank;
        *next++ = layout->origin;
        *next++ = static_cast<int64_t>(node.bits);
        next = std::copy_n(layout->extent.begin(), layout->rank, next);
        next = std::copy_n(layout->stride.begin(), layout->rank, next);
    }
    return next;
}

}  // namespace

bool isWorthStoring(const graph::Node& node) {
    const bool doesWork = node.kind == Kind::apply || node.kind == Kind::select ||
                          node.kind == Kind::gather || node.kind == Kind::fold;
    return doesWork && !node.isTraced && node.dims.elements() <= node.weight.inputElements;
}

void Snapshot::take(std::span<const graph::NodePtr* const> roots,
                    std::span<const graph::NodePtr> nextStates) {
    for (const graph::NodePtr* root : roots) {
        Entry& entry = entries_[visit(graph::NodePtr(*root))];
        entry.keep = !entry.isLeaf;
    }
    for (const graph::NodePtr& state : nextStates) {
        nextStates_.push_back(visit(graph::NodePtr(state)));
    }
    decideWhatToKeep();
    writeKey();
}

void Snapshot::clear() {
    entries_.clear();
    nextStates_.clear();
}

std::string_view Snapshot::key() const {
    return {reinterpret_cast<const char*>(key_.data()), keyWords_ * sizeof(int64_t)};
}

int Snapshot::visit(graph::NodePtr&& node) {
    // A node that was seen has a third owner, besides its user and this argument.
    if (node.use_count() > 2) {
        for (int index = static_cast<int>(entries_.size()); index-- > 0;) {
            if (entries_[index].node == node) {
                return index;
            }
        }
    }
    std::array<int16_t, graph::maxOperands> indices{none, none, none, none};
    bool isLeaf = node->isStored();
    if (!isLeaf && node->kind != Kind::scalar) {
        graph::Operands operands;
        isLeaf = !node->copyOperands(operands);
        for (int i = 0; i < graph::maxOperands; ++i) {
            if (operands[i]) {
                indices[i] = static_cast<int16_t>(visit(std::move(operands[i])));
                ++entries_[indices[i]].uses;
            }
        }
    }
    entries_.push_back({.node = std::move(node), .operands = indices, .isLeaf = isLeaf});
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
    const size_t mostWords = 2 + nextStates_.size() + entries_.size() * mostWordsPerEntry;
    if (key_.size() < mostWords) {
        key_.resize(mostWords);
    }
    int64_t* next = key_.data();
    *next++ = reinterpret_cast<intptr_t>(&device());
    *next++ = static_cast<int64_t>(nextStates_.size());
    next = std::copy(nextStates_.begin(), nextStates_.end(), next);
    for (const Entry& entry : entries_) {
        next = writeWords(entry, next);
    }
    keyWords_ = static_cast<size_t>(next - key_.data());
}

}  // namespace anyfire::plan
