// How the primitives make graph nodes.
#pragma once

#include "ops/primitives/primitives.hpp"

namespace anyfire::ops {

/// Fails unless arrays of this shape and type can exist on the device.
void requireSupported(const runtime::Device& device, const Dims& dims, Type type);

/// Fails unless the operand is null, or broadcasts to `dims`.
void requireStretches(const Array& operand, const Dims& dims);

Array emptyArray(runtime::Device& device, const Dims& dims, Type type);

/// A constant whose bytes are at the start of `bits`. Not complex.
Array constantBits(runtime::Device& device, uint64_t bits, const Dims& dims, Type type);
Array constantOn(runtime::Device& device, double value, const Dims& dims, Type type);
Array integerConstantOn(runtime::Device& device, int64_t value, const Dims& dims, Type type);

/// A lazy node that is still being filled in. It is on the device of its first operand.
class Draft {
  public:
    Draft(graph::Kind kind, Type type, const Dims& dims, const Array& a, const Array& b = {},
          const Array& c = {}, const Array& d = {});

    Draft& code(int code);
    Draft& row(const graph::Row& row);
    Draft& layout(const graph::Layout& layout, int64_t span = 0);

    /// Evaluates the node at once if it could otherwise change, or drag too much along.
    Array finish();
    /// Evaluates it in any case.
    Array run();

  private:
    graph::NodePtr node_;
    bool readsExposed_ = false;
};

/// `along`, for an array of this shape.
graph::Row rowOf(const Dims& dims, DimSpan along);

/// Operand `which` of a node that is still lazy and of this kind; else null.
Array lazyOperand(const Array& array, graph::Kind kind, int which);

}  // namespace anyfire::ops
