#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

namespace anyfire::support {

/// The few most recently used of something that is costly to make. Plans are made and destroyed
/// outside the lock, and one that is in use outlives its eviction.
template <class Key, class Plan>
class PlanCache {
  public:
    /// `make` returns a std::shared_ptr<Plan>.
    template <class Make>
    std::shared_ptr<Plan> get(const Key& key, size_t capacity, const Make& make) {
        std::vector<Entry> evicted;
        {
            const std::lock_guard lock(mutex_);
            shrink(capacity, evicted);
            const auto matches = [&](const Entry& entry) { return entry.key == key; };
            const auto found = std::find_if(entries_.begin(), entries_.end(), matches);
            if (found != entries_.end()) {
                std::rotate(entries_.begin(), found, found + 1);
                return entries_.front().plan;
            }
        }
        std::shared_ptr<Plan> plan = make();
        const std::lock_guard lock(mutex_);
        entries_.insert(entries_.begin(), Entry{key, plan});
        shrink(capacity, evicted);
        return plan;
    }

  private:
    struct Entry {
        Key key;
        std::shared_ptr<Plan> plan;
    };

    void shrink(size_t capacity, std::vector<Entry>& evicted) {
        while (entries_.size() > capacity) {
            evicted.push_back(std::move(entries_.back()));
            entries_.pop_back();
        }
    }

    std::mutex mutex_;
    std::vector<Entry> entries_;  // the latest first
};

}  // namespace anyfire::support
