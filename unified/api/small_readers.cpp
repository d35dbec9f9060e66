#include "api/small_readers.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "api/handle_table.hpp"
#include "api/writes.hpp"
#include "graph/walk.hpp"
#include "ops/indexing.hpp"

namespace anyfire::api {
namespace {

/// Any of them may have been released since.
template <size_t count>
struct Latest {
    std::array<af_array, count> handles;
    size_t next;

    void note(af_array handle) { handles[next++ % count] = handle; }
};
thread_local Latest<16> latestParts{};
thread_local Latest<64> latestExpressions{};

bool isSmallLazyReader(const ops::Array& array, const ops::Array& target) {
    return !array.isStored() && !array.node()->isTraced && ops::isSmallBeside(array, target) &&
           ops::reads(array, *target.storage().buffer);
}

/// Lazy operands of `values` that have handles of their own, and so outlive its evaluation.
void storeHeldOperands(const ops::Array& values, const ops::Array& target) {
    std::vector<ops::Array> held;
    for (graph::NodePtr& node : graph::nodesUnder(values.node())) {
        const ops::Array operand(std::move(node));
        if (operand.node()->holders > 0 && isSmallLazyReader(operand, target)) {
            held.push_back(operand);
        }
    }
    ops::evaluate(held);
}

/// Those that the right side does not read, such as a running total of columns.
void storeLatestExpressions(const ops::Array& target) {
    std::vector<ops::Array> readers;
    for (const af_array handle : latestExpressions.handles) {
        ops::Array array;
        ifLive(handle, [&](const Reference& live) { array = live.array(); });
        if (array && isSmallLazyReader(array, target)) {
            readers.push_back(std::move(array));
        }
    }
    ops::evaluate(readers);
}

/// Gives the parts buffers of their own, if that leaves the target's handle alone in its cell.
void separateParts(af_array target, af_array values) {
    const Reference whole = *OpenHandle(target, "lhs");
    std::vector<std::pair<af_array, Reference>> parts;
    const auto consider = [&](af_array handle) {
        const auto isSame = [&](const auto& part) { return part.first == handle; };
        if (handle == target || std::any_of(parts.begin(), parts.end(), isSame)) {
            return;
        }
        std::optional<Reference> part;
        ifLive(handle, [&](const Reference& reference) { part = reference; });
        // The right side costs no more to move than to write, whatever its size.
        if (part && part->isPart() && part->sharesCellWith(whole) &&
            (handle == values || ops::isSmallBeside(part->array(), whole.array()))) {
            parts.emplace_back(handle, std::move(*part));
        }
    };
    consider(values);
    std::for_each(latestParts.handles.begin(), latestParts.handles.end(), consider);

    // Each handle counts twice, since we hold a copy of its Reference.
    if (whole.sharers() != 2 * static_cast<long>(parts.size() + 1)) {
        return;
    }
    for (const auto& [handle, part] : parts) {
        const Reference own(ops::copy(part.array()));
        ifLive(handle, [&](Reference& current) {
            // Unless another thread has assigned to it meanwhile. `whole` keeps the old cell alive.
            if (current.sharesCellWith(whole)) {
                current = own;
            }
        });
    }
}

}  // namespace

void notePart(af_array part) { latestParts.note(part); }

void noteExpression(af_array lazy) { latestExpressions.note(lazy); }

void releaseSmallReaders(af_array target, af_array values) {
    const auto otherReaders = [&] { return OpenHandle(target, "lhs")->otherReaders(); };
    if (otherReaders() > 0) {
        const ops::Array whole = borrowInPlace(target, "lhs");
        if (ops::isCostlyToCopy(whole)) {
            storeHeldOperands(borrowInPlace(values, "rhs"), whole);
            ops::evaluatePending();
            constexpr long wholeItself = 1;
            if (otherReaders() > wholeItself) {
                storeLatestExpressions(whole);
            }
        }
    }
    if (isShared(target)) {
        separateParts(target, values);
    }
}

}  // namespace anyfire::api
