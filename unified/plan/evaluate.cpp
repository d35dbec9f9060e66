#include "plan/evaluate.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <string>
#include <unordered_map>
#include <utility>

#include "common/error.hpp"
#include "common/per_thread.hpp"
#include "plan/plan.hpp"

namespace anyfire::plan {
namespace {

using graph::NodePtr;

constexpr size_t maxPending = 8;
constexpr size_t maxCachedPlans = 2048;
constexpr size_t maxCachedKeyBytes = size_t{8} << 20;
// More roots than this are evaluated in turns, which bounds the size of a snapshot.
constexpr size_t maxRoots = AFP_MAX_SINKS;

class PlanCache {
  public:
    /// Shared, since a memory manager's callback may evaluate too, and so empty the cache.
    std::shared_ptr<const Plan> planFor(const Snapshot& snapshot, Counters& counters) {
        const std::string_view key = snapshot.key();
        if (const auto found = plans_.find(key); found != plans_.end()) {
            return found->second;
        }
        auto plan = std::make_shared<const Plan>(snapshot);
        ++counters.plans;
        // Planning again takes microseconds and compiles nothing, so eviction can be this blunt.
        if (plans_.size() == maxCachedPlans || keyBytes_ > maxCachedKeyBytes) {
            plans_.clear();
            keyBytes_ = 0;
        }
        keyBytes_ += key.size();
        plans_.emplace(key, plan);
        return plan;
    }

  private:
    struct Hash {
        using is_transparent = void;
        size_t operator()(std::string_view key) const {
            return XXH3_64bits(key.data(), key.size());
        }
    };

    std::unordered_map<std::string, std::shared_ptr<const Plan>, Hash, std::equal_to<>> plans_;
    size_t keyBytes_ = 0;
};

struct ThreadState {
    PlanCache cache;
    Snapshot spare;
    std::vector<std::weak_ptr<graph::Node>> pending;
    Counters counters;
};

void run(std::span<const NodePtr* const> roots, std::span<const NodePtr> nextStates = {}) {
    auto& state = perThread<ThreadState>();
    Snapshot snapshot = std::move(state.spare);
    snapshot.take(roots, nextStates);
    const std::shared_ptr<const Plan> plan = state.cache.planFor(snapshot, state.counters);
    plan->run(snapshot);
    state.counters.programs += plan->programCount();
    snapshot.clear();
    state.spare = std::move(snapshot);
}

std::vector<const NodePtr*> addressesOf(std::span<const NodePtr> nodes) {
    std::vector<const NodePtr*> addresses;
    for (const NodePtr& node : nodes) {
        addresses.push_back(&node);
    }
    return addresses;
}

/// Null unless it is still held and still lazy.
NodePtr lockIfPending(const std::weak_ptr<graph::Node>& noted) {
    NodePtr node = noted.lock();
    return node && node->holders > 0 && !node->isStored() ? node : nullptr;
}

}  // namespace

void evaluate(std::span<const NodePtr* const> roots) {
    std::array<const NodePtr*, maxRoots> batch;
    size_t count = 0;
    for (const NodePtr* root : roots) {
        if ((*root)->isStored()) {
            continue;
        }
        if ((*root)->isTraced) {
            fail(AF_ERR_NOT_SUPPORTED,
                 "a recurrence's step can only do elementwise work on its states and inputs");
        }
        if (count == maxRoots || (count > 0 && &(*root)->device != &(*batch[0])->device)) {
            run(std::span(batch.data(), std::exchange(count, 0)));
        }
        batch[count++] = root;
    }
    if (count > 0) {
        run(std::span(batch.data(), count));
    }
}

void evaluate(const NodePtr& root) {
    if (root->isStored()) {
        return;
    }
    if (!graph::isReduction(root->kind)) {
        const NodePtr* only = &root;
        evaluate(std::span(&only, 1));
        return;
    }
    // Pending reductions over the same rows usually share their input, so one pass serves them all.
    std::vector<NodePtr> siblings;
    for (const auto& noted : perThread<ThreadState>().pending) {
        NodePtr node = lockIfPending(noted);
        if (node && node != root && graph::isReduction(node->kind) && node->row == root->row &&
            node->dims == root->dims) {
            siblings.push_back(std::move(node));
        }
    }
    siblings.push_back(root);
    evaluate(addressesOf(siblings));
}

void evaluateRecurrence(std::span<const NodePtr> outputs, std::span<const NodePtr> nextStates) {
    run(addressesOf(outputs), nextStates);
}

void notePending(const NodePtr& reduction) {
    auto& pending = perThread<ThreadState>().pending;
    if (pending.size() == maxPending) {
        std::erase_if(pending, [](const auto& noted) { return !lockIfPending(noted); });
    }
    if (pending.size() == maxPending) {
        evaluatePending();
    }
    pending.push_back(reduction);
}

void evaluatePending() {
    std::vector<NodePtr> nodes;
    auto& pending = perThread<ThreadState>().pending;
    for (const auto& noted : pending) {
        if (NodePtr node = lockIfPending(noted)) {
            nodes.push_back(std::move(node));
        }
    }
    pending.clear();
    evaluate(addressesOf(nodes));
}

runtime::BufferPtr allocate(runtime::Device& device, const Dims& dims, Type type) {
    const size_t bytes = static_cast<size_t>(dims.elements()) * sizeOf(type);
    try {
        return std::make_shared<runtime::Buffer>(device, bytes, sizeOf(type));
    } catch (const Error& error) {
        if (error.code() != AF_ERR_NO_MEM || perThread<ThreadState>().pending.empty()) {
            throw;
        }
    }
    evaluatePending();
    return std::make_shared<runtime::Buffer>(device, bytes, sizeOf(type));
}

Counters counters() { return perThread<ThreadState>().counters; }

}  // namespace anyfire::plan
