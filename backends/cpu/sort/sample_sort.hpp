// Sorts one long list of unsigned integers on every thread.
#pragma once

#include <anyfire/plugin/base.h>

#include <cstddef>
#include <functional>

namespace anyfire::cpu {

template <class Item>
struct SortJob {
    size_t count;
    /// Writes the unsorted items from `first` on. It may be asked for the same ones again.
    std::function<void(Item* items, size_t first, size_t count)> make;
    /// Room for all the items, in which they end up sorted.
    Item* sorted;
    /// Called for each stretch as soon as it is in its final order, while it is still in the cache.
    std::function<void(size_t first, size_t count)> finish;
};

/// For uint32_t and uint64_t.
template <class Item>
void sampleSort(const afp_device& device, const SortJob<Item>& job);

inline double nanosecondsToSort(size_t items) { return 5 * static_cast<double>(items); }

}  // namespace anyfire::cpu
