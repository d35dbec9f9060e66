#include "graph/node.hpp"

#include <algorithm>
#include <mutex>

namespace anyfire::graph {

bool Storage::isDense(const Dims& dims) const {
    int64_t expected = 1;
    for (int dim = 0; dim < maxDims; ++dim) {
        if (dims[dim] > 1 && strides[dim] != expected) {
            return dims.elements() == 0;
        }
        expected *= dims[dim];
    }
    return true;
}

Node::Node(Kind kind, Type type, const Dims& dims, runtime::Device& device, Operands&& operands)
    : kind(kind), type(type), dims(dims), device(device), operands_(std::move(operands)) {
    weight.nodes = 1;
    weight.hasReduction = kind == Kind::reduce || kind == Kind::reducePosition;
    for (const NodePtr& operand : operands_) {
        if (!operand) {
            continue;
        }
        const Weight added = operand->isStored() ? Weight{1, 1, operand->bytes()} : operand->weight;
        weight.nodes += added.nodes;
        weight.buffers += added.buffers;
        weight.bytes = std::min(weight.bytes + added.bytes, maxElements);
        weight.hasReduction |= added.hasReduction;
    }
}

Node::Node(Type type, const Dims& dims, runtime::Device& device, Storage storage)
    : kind(Kind::stored),
      type(type),
      dims(dims),
      device(device),
      stored_(true),
      storage_(std::move(storage)) {}

bool Node::copyOperands(Operands& copy) const {
    if (isStored()) {
        return false;
    }
    const std::lock_guard lock(lock_);
    if (isStored()) {
        return false;
    }
    copy = operands_;
    return true;
}

void Node::publish(Storage result) {
    // Declared first, so that the operands are freed after the lock is.
    Operands released;
    const std::lock_guard lock(lock_);
    if (!isStored()) {
        storage_ = std::move(result);
        released.swap(operands_);
        stored_.store(true, std::memory_order_release);
    }
}

}  // namespace anyfire::graph
