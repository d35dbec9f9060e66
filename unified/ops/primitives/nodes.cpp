#include "ops/primitives/nodes.hpp"

#include "graph/walk.hpp"
#include "plan/evaluate.hpp"

namespace anyfire::ops {
namespace {

// These bound a lazy graph, so that it fits one program and recursion over it stays shallow.
constexpr int maxLazyNodes = 256;
constexpr int maxLazyBuffers = 32;
constexpr int maxLazyScalars = 80;
// Buffers that only the graph keeps alive are memory that evaluating it gives back.
constexpr int maxOrphans = 6;
constexpr int64_t negligibleBytes = 4 << 20;

/// A node's weight counts shared operands more than once, so this first takes an exact count.
bool isTooHeavy(const graph::NodePtr& node) {
    graph::Weight& weight = node->weight;
    const int buffersAllowed = weight.bufferBytes > negligibleBytes ? maxOrphans : maxLazyBuffers;
    if (weight.nodes <= maxLazyNodes && weight.buffers <= buffersAllowed &&
        weight.scalars <= maxLazyScalars) {
        return false;
    }
    graph::Weight exact;
    int orphans = 0;
    for (const graph::NodePtr& part : graph::nodesUnder(node)) {
        const bool isStored = part->isStored();
        ++exact.nodes;
        exact.scalars += !isStored && part->kind == graph::Kind::scalar ? 1 : 0;
        if (isStored || part->kind == graph::Kind::position || part->kind == graph::Kind::random) {
            exact.inputElements =
                std::min(exact.inputElements + part->dims.elements(), maxElements);
        }
        if (isStored) {
            ++exact.buffers;
            exact.bufferBytes += part->storage().bufferBytes();
            orphans += part->holders == 0 && part->storage().buffer.use_count() == 1 ? 1 : 0;
        }
    }
    weight = exact;
    const bool wastesMemory = orphans > maxOrphans && exact.bufferBytes > negligibleBytes &&
                              node->dims.elements() <= exact.inputElements;
    return wastesMemory || exact.nodes > maxLazyNodes || exact.buffers > maxLazyBuffers ||
           exact.scalars > maxLazyScalars;
}

}  // namespace

void requireSupported(const runtime::Device& device, const Dims& dims, Type type) {
    requireValid(type);
    requireValid(dims);
    if (isDouble(type) && !device.hasF64()) {
        fail(AF_ERR_NO_DBL,
             text("{} has no double precision, which {} needs", device.name(), nameOf(type)));
    }
}

void requireStretches(const Array& operand, const Dims& dims) {
    if (operand && broadcastDims(operand.dims(), dims) != dims) {
        fail(AF_ERR_SIZE, text("got {}, wanted a shape that stretches to {}",
                               toString(operand.dims()), toString(dims)));
    }
}

Array emptyArray(runtime::Device& device, const Dims& dims, Type type) {
    return Array(std::make_shared<graph::Node>(type, dims, device,
                                               Storage{nullptr, 0, dims.denseStrides()}));
}

Draft::Draft(graph::Kind kind, Type type, const Dims& dims, const Array& a, const Array& b,
             const Array& c, const Array& d) {
    if (dims.elements() == 0) {
        node_ = emptyArray(a.device(), dims, type).node();
        return;
    }
    node_ = std::make_shared<graph::Node>(kind, type, dims, a.device(),
                                          graph::Operands{a.node(), b.node(), c.node(), d.node()});
    readsExposed_ = a.isExposed() || b.isExposed() || c.isExposed() || d.isExposed();
}

Draft& Draft::code(int code) {
    node_->code = code;
    return *this;
}

Draft& Draft::row(const graph::Row& row) {
    node_->row = row;
    return *this;
}

Draft& Draft::layout(const graph::Layout& layout, int64_t span) {
    node_->layout = std::make_unique<graph::Layout>(layout);
    node_->bits = static_cast<uint64_t>(span);
    return *this;
}

Array Draft::finish() {
    if (!node_->isTraced && (readsExposed_ || isTooHeavy(node_))) {
        return run();
    }
    return Array(std::move(node_));
}

Array Draft::run() {
    plan::evaluate(node_);
    return Array(std::move(node_));
}

Array lazyOperand(const Array& array, graph::Kind kind, int which) {
    graph::Operands operands;
    if (array.node()->kind == kind) {
        array.node()->copyOperands(operands);
    }
    return Array(std::move(operands[which]));
}

}  // namespace anyfire::ops
