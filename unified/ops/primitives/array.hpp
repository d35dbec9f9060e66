#pragma once

#include "common/error.hpp"
#include "graph/node.hpp"

namespace anyfire::ops {

using graph::Storage;

/// An immutable array value, lazy or stored. Copies are cheap. A default one is null, and stands
/// for an absent optional argument.
class Array {
  public:
    Array() = default;
    explicit Array(graph::NodePtr node) : node_(std::move(node)) {}

    explicit operator bool() const { return node_ != nullptr; }

    Type type() const { return node_->type; }
    const Dims& dims() const { return node_->dims; }
    int64_t dims(int dim) const { return node_->dims[dim]; }
    int64_t elements() const { return node_->dims.elements(); }
    bool isEmpty() const { return elements() == 0; }
    runtime::Device& device() const { return node_->device; }

    /// Empty arrays always are.
    bool isStored() const { return node_->isStored(); }
    /// Only if it is stored.
    const Storage& storage() const { return node_->storage(); }

    /// Whether it is stored in a buffer whose pointer the user has.
    bool isExposed() const {
        return node_ && isStored() && storage().buffer && storage().buffer->isExposed();
    }

    const graph::NodePtr& node() const { return node_; }

  private:
    graph::NodePtr node_;
};

/// An array that a user's handle refers to. The planner keeps such results rather than computing
/// them again, and runs such reductions at the latest on sync.
class HeldArray {
  public:
    explicit HeldArray(Array array);
    ~HeldArray();
    HeldArray(const HeldArray&) = delete;
    HeldArray& operator=(const HeldArray&) = delete;

    const Array& get() const { return array_; }
    /// Holds another array instead, and gives back the one it held.
    Array exchange(Array array);

  private:
    Array array_;
};

}  // namespace anyfire::ops
