#include "plan/grouping.hpp"

#include <algorithm>

#include "common/error.hpp"

namespace anyfire::plan {
namespace {

using graph::Kind;

// Below this many points a launch costs more than the work, so even unrelated tasks share one.
constexpr int64_t launchBoundElements = 1 << 18;

// An item that this many programs would each compute is stored instead.
constexpr int tooManyRepeats = 3;

class Fuser {
  public:
    Fuser(Items& items, const Snapshot& snapshot) : items_(items), snapshot_(snapshot) {}

    std::vector<Fused> run() {
        do {
            groupTasks(lowerEachAlone());
        } while (storeRepeatedItem());
        dropUnreadBuffers();
        return std::move(fused_);
    }

  private:
    Group groupOf(int task) const {
        const Item& item = items_[task];
        Group group{{task}, item.elements()};
        if (graph::isReduction(item.kind)) {
            group.elements = items_[item.operands[0]].elements();
        }
        if (graph::isReduction(item.kind) || (isSink(item.kind) && item.kind != Kind::scatter)) {
            group.row = item.node->row;
        }
        return group;
    }

    /// A recurrence's outputs come from one pass over its states, so they start out together.
    Group recurrence() const {
        Group group;
        group.nextStates.assign(snapshot_.nextStates().begin(), snapshot_.nextStates().end());
        for (const Item& item : items_) {
            if (item.kind == Kind::carry) {
                group.row = item.node->row;
                group.elements = item.elements();
            }
            if (item.isTask && item.node->isTraced) {
                group.tasks.push_back(item.entry);
            }
        }
        return group;
    }

    /// Stores whatever keeps the group from being one program.
    Fused lowerSomehow(Group group) {
        for (;;) {
            Lowered lowered = lower(items_, group);
            if (lowered.program) {
                return {std::move(group), std::move(lowered)};
            }
            if (lowered.culprit == none) {
                fail(AF_ERR_NOT_SUPPORTED, "the expression is too large for one program");
            }
            items_[lowered.culprit].isTask = true;
        }
    }

    /// In the order to run them. Users go first, since they decide which operands are tasks.
    std::vector<Fused> lowerEachAlone() {
        std::vector<Fused> alone;
        if (Group steps = recurrence(); !steps.tasks.empty()) {
            alone.push_back(lowerSomehow(std::move(steps)));
        }
        for (int id = static_cast<int>(snapshot_.entries().size()); id-- > 0;) {
            if (items_[id].isTask && !items_[id].node->isTraced) {
                alone.push_back(lowerSomehow(groupOf(id)));
            }
        }
        const bool isOutdated = std::any_of(alone.begin(), alone.end(), [&](const Fused& one) {
            const std::vector<int>& computed = one.lowered.computed;
            return std::any_of(computed.begin(), computed.end(),
                               [&](int id) { return items_[id].isTask; });
        });
        if (isOutdated) {
            return lowerEachAlone();
        }
        std::reverse(alone.begin(), alone.end());
        return alone;
    }

    void groupTasks(std::vector<Fused> alone) {
        fused_.clear();
        programOf_.assign(items_.size(), none);
        for (Fused& next : alone) {
            const std::vector<int> tasks = next.group.tasks;
            const int program = place(std::move(next));
            for (const int task : tasks) {
                programOf_[task] = program;
            }
        }
    }

    /// Joins the first program that can take it, from the last that it reads from onwards.
    int place(Fused&& next) {
        int lastSource = none;
        for (const int item : next.lowered.program->bufferItems()) {
            lastSource = std::max(lastSource, programOf_[item]);
        }
        const int count = static_cast<int>(fused_.size());
        for (int program = std::max(lastSource, 0); program < count; ++program) {
            if (join(fused_[program], next, program == lastSource)) {
                return program;
            }
        }
        fused_.push_back(std::move(next));
        return count;
    }

    bool standsAlone(const Group& group) const {
        const Item& first = items_[group.tasks.front()];
        return isSink(first.kind) || first.node->isTraced;
    }

    static bool fitsNest(const Group& host, const Group& guest, bool readsHost) {
        if (guest.elements == host.elements) {
            return !host.row || !guest.row || host.row == guest.row;
        }
        const bool isPerRow = host.row && guest.elements * host.row->length == host.elements;
        return isPerRow && readsHost && !guest.row;
    }

    bool join(Fused& host, const Fused& guest, bool readsHost) const {
        if (standsAlone(host.group) || standsAlone(guest.group) ||
            host.group.tasks.size() == AFP_MAX_SINKS ||
            !fitsNest(host.group, guest.group, readsHost)) {
            return false;
        }
        Group both = host.group;
        both.tasks.push_back(guest.group.tasks.front());
        both.row = both.row ? both.row : guest.group.row;
        Lowered lowered = lower(items_, both);
        if (!lowered.program || !accepts(snapshot_.device(), lowered.program->view())) {
            return false;
        }
        const int apart = host.lowered.program->valueCount() + guest.lowered.program->valueCount();
        const bool sharesWork = lowered.program->valueCount() < apart;
        if (!sharesWork && both.elements > launchBoundElements) {
            return false;
        }
        host = {std::move(both), std::move(lowered)};
        return true;
    }

    bool storeRepeatedItem() {
        if (fused_.size() < tooManyRepeats) {
            return false;
        }
        for (int id = static_cast<int>(items_.size()); id-- > 0;) {
            const auto computesIt = [&](const Fused& one) {
                const std::vector<int>& computed = one.lowered.computed;
                return std::find(computed.begin(), computed.end(), id) != computed.end();
            };
            // A few cheap operations cost less to repeat than to store and load.
            if (items_[id].isWorthStoring && items_[id].cost >= costlyOp &&
                std::count_if(fused_.begin(), fused_.end(), computesIt) >= tooManyRepeats) {
                items_[id].isTask = true;
                return true;
            }
        }
        return false;
    }

    void dropUnreadBuffers() {
        std::vector<bool> isReadLater(items_.size());
        for (int program = static_cast<int>(fused_.size()); program-- > 0;) {
            Fused& one = fused_[program];
            for (const int task : one.group.tasks) {
                if (!items_[task].isPublished && !isReadLater[task]) {
                    one.group.unstored.push_back(task);
                }
            }
            if (!one.group.unstored.empty()) {
                one = lowerSomehow(one.group);
            }
            for (const int item : one.lowered.program->bufferItems()) {
                isReadLater[item] = true;
            }
        }
    }

    Items& items_;
    const Snapshot& snapshot_;
    std::vector<Fused> fused_;
    std::vector<int> programOf_;
};

}  // namespace

bool accepts(const runtime::Device& device, const afp_program& program) {
    const auto ask = device.plugin().accepts;
    return program.features == 0 || (ask != nullptr && ask(device.handle(), &program) != 0);
}

std::vector<Fused> fuse(Items& items, const Snapshot& snapshot) {
    return Fuser(items, snapshot).run();
}

}  // namespace anyfire::plan
