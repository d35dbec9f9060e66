#include "cpu/sort/sample_sort.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>
#include <vector>

#include "cpu/memory.hpp"
#include "cpu/simd/quicksort.hpp"
#include "cpu/workers.hpp"

namespace anyfire::cpu {
namespace {

constexpr size_t mostBuckets = 256;
constexpr size_t blockItems = 1024;

/// Bounds between buckets of about equal size, as an implicit binary tree.
template <class Item>
class Splitters {
  public:
    Splitters(const SortJob<Item>& job, size_t buckets) : buckets_(buckets) {
        constexpr size_t samplesPerBucket = 32;
        std::vector<Item> samples(buckets * samplesPerBucket);
        const size_t spacing = job.count / samples.size();
        for (size_t index = 0; index < samples.size(); ++index) {
            // Unevenly spaced, so that periodic data shows all its values.
            const size_t jitter = (index * 0x9E3779B97F4A7C15 >> 32) % spacing;
            job.make(&samples[index], index * spacing + jitter, 1);
        }
        quicksort(samples.data(), samples.size());
        for (size_t node = 1; node < buckets; ++node) {
            const size_t width = std::bit_floor(node);
            tree_[node] = samples[(2 * (node - width) + 1) * samples.size() / (2 * width)];
        }
    }

    /// Searches for several items at once, since each search is a chain of dependent loads.
    void classify(const Item (&items)[blockItems], uint8_t* buckets, size_t count) const {
        constexpr size_t together = 8;
        uint8_t found[blockItems];
        for (size_t first = 0; first < count; first += together) {
            std::array<size_t, together> nodes;
            nodes.fill(1);
            for (size_t width = 1; width < buckets_; width *= 2) {
                for (size_t item = 0; item < together; ++item) {
                    nodes[item] += nodes[item] + (tree_[nodes[item]] < items[first + item] ? 1 : 0);
                }
            }
            for (size_t item = 0; item < together; ++item) {
                found[first + item] = static_cast<uint8_t>(nodes[item] - buckets_);
            }
        }
        std::copy_n(found, count, buckets);
    }

  private:
    size_t buckets_;
    std::array<Item, mostBuckets> tree_{};
};

using Counts = std::array<size_t, mostBuckets>;

/// Calls `visit(counts, items, first, count)` for each block of items, with its slice's counts.
template <class Item, class Visit>
void forEachBlock(const SortJob<Item>& job, std::vector<Counts>& slices, Visit visit) {
    const Tasks tasks(static_cast<int64_t>(slices.size()), nanosecondsToSort(job.count));
    tasks.inOrder().forEachRange([&](size_t slice, size_t) {
        const size_t end = job.count * (slice + 1) / slices.size();
        Counts counts = slices[slice];
        Item items[blockItems] = {};
        for (size_t first = job.count * slice / slices.size(); first < end; first += blockItems) {
            const size_t count = std::min(blockItems, end - first);
            job.make(items, first, count);
            visit(counts, items, first, count);
        }
        slices[slice] = counts;
    });
}

}  // namespace

template <class Item>
void sampleSort(const afp_device& device, const SortJob<Item>& job) {
    const size_t threads = threadCount();
    constexpr size_t smallestBucket = 1024;
    const size_t buckets = std::min(
        {mostBuckets, std::bit_ceil(4 * threads), std::bit_floor(job.count / smallestBucket)});
    const Splitters<Item> splitters(job, buckets);
    const Scratch scratch(device, job.count);
    auto* bucketOf = scratch.as<uint8_t>();

    std::vector<Counts> slices(2 * threads);
    forEachBlock(job, slices, [&](Counts& counts, const auto& items, size_t first, size_t count) {
        splitters.classify(items, bucketOf + first, count);
        for (size_t item = first; item < first + count; ++item) {
            ++counts[bucketOf[item]];
        }
    });

    // Each count becomes the place where that slice's part of the bucket begins.
    size_t placed = 0;
    for (size_t bucket = 0; bucket < buckets; ++bucket) {
        for (Counts& slice : slices) {
            placed += std::exchange(slice[bucket], placed);
        }
    }
    forEachBlock(job, slices, [&](Counts& places, const auto& items, size_t first, size_t count) {
        Item* const sorted = job.sorted;
        const uint8_t* const targets = bucketOf + first;
        for (size_t item = 0; item < count; ++item) {
            sorted[places[targets[item]]++] = items[item];
        }
    });

    const Counts& ends = slices.back();
    const Tasks tasks(static_cast<int64_t>(buckets), nanosecondsToSort(job.count));
    tasks.inOrder().forEachRange([&](size_t bucket, size_t) {
        const size_t first = bucket == 0 ? 0 : ends[bucket - 1];
        quicksort(job.sorted + first, ends[bucket] - first);
        job.finish(first, ends[bucket] - first);
    });
}

template void sampleSort(const afp_device&, const SortJob<uint32_t>&);
template void sampleSort(const afp_device&, const SortJob<uint64_t>&);

}  // namespace anyfire::cpu
