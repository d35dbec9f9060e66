// The lazy graph. A node's value never changes; it only swaps its operands for its result, once.
#pragma once

#include <atomic>
#include <memory>

#include "common/dims.hpp"
#include "common/spin_lock.hpp"
#include "common/type.hpp"
#include "graph/layout.hpp"
#include "runtime/buffer.hpp"

namespace anyfire::graph {

/// Where an array's elements lie. Offset and strides count elements. An empty array has no buffer.
struct Storage {
    runtime::BufferPtr buffer;
    int64_t offset = 0;
    Strides strides{};

    afp_pointer pointer() const { return {buffer ? buffer->memory() : nullptr, offset}; }
    int64_t bufferBytes() const { return buffer ? static_cast<int64_t>(buffer->bytes()) : 0; }
    bool isDense(const Dims& dims) const;
};

/// Operands are broadcast to the node's dims, unless they are read through `layout`.
enum class Kind : uint8_t {
    stored,
    scalar,    // `bits` everywhere
    position,  // each element's own number
    random,    // key, counter; `code` is an afp_random_pick
    apply,     // `code` is an afp_op
    cast,      // to the operand's own type, this is a copy
    bitcast,
    select,
    view,    // operand 0 in dense order, through `layout`
    rotate,  // operand 0, with each coordinate advanced by its `layout.stride`
    gather,  // operand 0's buffer through `layout`, plus operand 1 if present, where operand 2
    reduce,  // over `row`; `code` is an afp_combiner
    fold,    // a short reduction, which is written out term by term wherever it is used
    reducePosition,  // of the reduce node over the same operand, `row` and `code`
    carry,  // along `row`: operand 0 at first, then next state number `code` from a step before
    // The rest exist only to be evaluated at once.
    scanInclusive,  // values, segment starts
    scanExclusive,  // values, segment starts
    compact,        // values, flags, and a stored s64 that receives their number
    scatter,        // as gather, but writes operand 3; `code` is an afp_combiner or AFP_NONE
};

/// An array in dense order, seen as inner x length x outer.
struct Row {
    int64_t inner = 1;
    int64_t length = 1;

    bool operator==(const Row&) const = default;
};

/// Upper bounds on what a lazy node drags along. Shared operands count once for each use.
struct Weight {
    int nodes = 0;
    int buffers = 0;
    int scalars = 0;
    int64_t inputElements = 0;
    int64_t bufferBytes = 0;
};

constexpr bool isReduction(Kind kind) {
    return kind == Kind::reduce || kind == Kind::reducePosition;
}

class Node;
using NodePtr = std::shared_ptr<Node>;

inline constexpr int maxOperands = 4;
using Operands = std::array<NodePtr, maxOperands>;

class Node {
  public:
    Node(Kind kind, Type type, const Dims& dims, runtime::Device& device, Operands&& operands);
    Node(Type type, const Dims& dims, runtime::Device& device, Storage storage);

    const Kind kind;
    const Type type;
    const Dims dims;
    runtime::Device& device;

    // Set before the node is shared.
    int code = 0;
    uint64_t bits = 0;  // a scalar's value, or the span of a gather's or scatter's index
    Row row;
    std::unique_ptr<const Layout> layout;
    Weight weight;
    /// A reduction, or something of the same size made from one.
    bool endsInReduction = false;
    /// Part of a recurrence's step, so it has no value of its own.
    bool isTraced = false;

    /// How many user handles refer to it.
    std::atomic<int> holders = 0;
    /// It was computed for the sake of another node, and not kept.
    std::atomic<bool> wasComputed = false;

    int64_t bytes() const { return dims.elements() * static_cast<int64_t>(sizeOf(type)); }

    bool isStored() const { return stored_.load(std::memory_order_acquire); }
    /// Only once it is stored.
    const Storage& storage() const { return storage_; }

    /// False, leaving `copy` alone, if the node is stored and so has none.
    bool copyOperands(Operands& copy) const;

    /// Swaps the operands for the result. If two threads both computed it, the first wins.
    void publish(Storage result);

  private:
    mutable SpinLock lock_;
    std::atomic<bool> stored_ = false;
    Operands operands_;
    Storage storage_;
};

}  // namespace anyfire::graph
