#include "ops/primitives/array.hpp"

#include <utility>

#include "plan/evaluate.hpp"

namespace anyfire::ops {
namespace {

void hold(const Array& array) {
    if (!array) {
        return;
    }
    const graph::NodePtr& node = array.node();
    if (node->endsInReduction && !node->isStored() && !node->isTraced) {
        plan::notePending(node);
    }
    node->holders.fetch_add(1, std::memory_order_relaxed);
}

void letGo(const Array& array) {
    if (array) {
        array.node()->holders.fetch_sub(1, std::memory_order_relaxed);
    }
}

}  // namespace

HeldArray::HeldArray(Array array) : array_(std::move(array)) { hold(array_); }

HeldArray::~HeldArray() { letGo(array_); }

Array HeldArray::exchange(Array array) {
    hold(array);
    letGo(array_);
    return std::exchange(array_, std::move(array));
}

}  // namespace anyfire::ops
