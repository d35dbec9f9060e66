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
    const int64_t elements = dims.elements();
    weight.nodes = 1;
    weight.scalars = kind == Kind::scalar ? 1 : 0;
    weight.inputElements = kind == Kind::position || kind == Kind::random ? elements : 0;
    endsInReduction = isReduction(kind);
    isTraced = kind == Kind::carry;
    for (const NodePtr& operand : operands_) {
        if (!operand) {
            continue;
        }
        const int64_t operandElements = operand->dims.elements();
        Weight added{1, 1, 0, operandElements};
        if (operand->isStored()) {
            added.bufferBytes = operand->storage().bufferBytes();
        } else {
            added = operand->weight;
            endsInReduction |= operand->endsInReduction && operandElements == elements;
            isTraced |= operand->isTraced;
        }
        constexpr int saturation = 1 << 20;
        weight.nodes = std::min(weight.nodes + added.nodes, saturation);
        weight.buffers = std::min(weight.buffers + added.buffers, saturation);
        weight.scalars = std::min(weight.scalars + added.scalars, saturation);
        weight.inputElements = std::min(weight.inputElements + added.inputElements, maxElements);
        weight.bufferBytes = std::min(weight.bufferBytes + added.bufferBytes, maxElements);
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
