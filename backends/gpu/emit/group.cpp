#include "gpu/emit/group.hpp"

#include <algorithm>

namespace anyfire::gpu {
namespace {

// Within the least local memory that OpenCL promises, beside a schedule's own arrays.
constexpr size_t exchangeBudget = 8192;

// How many states one thread merges in a round through local memory.
constexpr int radix = 16;

constexpr const char* shuffleDefinition =
    R"(template <class T> union Words { T whole; u32 at[sizeof(T) / 4]; };
template <class T> FUNCTION T $name(T x, u32 lane) {
  Words<T> words;
  words.whole = x;
#pragma unroll
  for (int i = 0; i < sizeof(T) / 4; ++i) words.at[i] = __shfl_sync(~0u, words.at[i], lane);
  return words.whole;
})";

constexpr const char* peerDefinition = R"(template <class T> FUNCTION T* $name(T* own, u32 rank) {
  T* theirs;
  asm("mapa.u64 %0, %1, %2;" : "=l"(theirs) : "l"(own), "r"(rank));
  return theirs;
})";

constexpr const char* clusterWait =
    R"(asm volatile("barrier.cluster.wait.aligned;" ::: "memory");)";

/// The distance between the threads of one row.
int threadStep(const Tiling& tiling) { return tiling.isRowFastest != 0 ? 1 : tiling.keptThreads(); }

/// How many threads of one row share a warp.
int shuffleWidth(const Source& source, const Tiling& tiling) {
    if (!source.isCuda() || tiling.groupSize < warpSize) {
        return 1;
    }
    return std::clamp(warpSize / threadStep(tiling), 1, tiling.rowThreads);
}

/// States in local memory: `count` of them for each row of the group.
class Table {
  public:
    Table(std::string array, const Tiling& tiling)
        : array_(std::move(array)), rows_(tiling.keptThreads()) {}

    std::string at(const std::string& place) const {
        return text("{}[({}) * {} + across]", array_, place, rows_);
    }

  private:
    std::string array_;
    int rows_;
};

/// Variables that fit in the exchange area together.
struct Batch {
    std::vector<Total> totals;
    std::vector<Table> tables;
};

std::vector<Batch> batchesOf(Source& source, const Tiling& tiling, const std::vector<Total>& totals,
                             int count) {
    std::vector<Batch> batches;
    size_t used = 0;
    for (const Total& total : totals) {
        const size_t bytes =
            (total.fold.stateBytes() * count * tiling.keptThreads() + 15) / 16 * 16;
        if (batches.empty() || used + bytes > exchangeBudget) {
            batches.emplace_back();
            used = 0;
        }
        batches.back().totals.push_back(total);
        batches.back().tables.emplace_back(source.exchangeArea(total.fold.stateType(), used, bytes),
                                           tiling);
        used += bytes;
    }
    return batches;
}

void writeBatch(Source& source, const Batch& batch, const std::string& condition,
                const std::string& place) {
    for (size_t item = 0; item < batch.totals.size(); ++item) {
        source.line("{}{} = {};", onlyIf(condition), batch.tables[item].at(place),
                    batch.totals[item].name);
    }
}

/// Sets each variable to the merge of `count` states, which lie `distance` apart from `first` on.
void gatherBatch(Source& source, const Batch& batch, const std::string& condition,
                 const std::string& first, int count, int distance) {
    source.open("{}", onlyIf(condition));
    for (size_t item = 0; item < batch.totals.size(); ++item) {
        source.line("{} = {};", batch.totals[item].name, batch.tables[item].at(first));
    }
    if (count > 1) {
        source.open("for (s32 i = 1; i < {}; ++i)", count);
        for (size_t item = 0; item < batch.totals.size(); ++item) {
            const Total& total = batch.totals[item];
            const std::string state = batch.tables[item].at(text("{} + i * {}", first, distance));
            source.line("{} = {};", total.name, total.fold.merge(total.name, state));
        }
        source.close();
    }
    source.close();
}

// Thread number k of each row holds its group's totals, and hands them to group k.
void combineCluster(Source& source, const Tiling& tiling, const std::vector<Total>& totals) {
    if (source.recall("cluster started") == nullptr) {
        source.line("{}", clusterWait);
        source.remember("cluster started", {});
    }
    const std::string peer = source.define("inGroup", peerDefinition);
    Batch inboxes = {totals, {}};
    for (const Total& total : totals) {
        const int count = tiling.clusterSize * tiling.keptThreads();
        inboxes.tables.emplace_back(source.localArray(total.fold.stateType(), count), tiling);
        source.line("if (along < {}) *{}(&{}, along) = {};", tiling.clusterSize, peer,
                    inboxes.tables.back().at("split"), total.name);
    }
    source.line("{}", R"(asm volatile("barrier.cluster.arrive.aligned;" ::: "memory");)");
    source.line("{}", clusterWait);
    gatherBatch(source, inboxes, "along == 0", "0", tiling.clusterSize, 1);
}

void broadcast(Source& source, const Tiling& tiling, const std::vector<Total>& totals) {
    for (const Batch& batch : batchesOf(source, tiling, totals, 1)) {
        source.line("BARRIER();");
        writeBatch(source, batch, "along == 0", "0");
        source.line("BARRIER();");
        gatherBatch(source, batch, {}, "0", 1, 1);
    }
}

/// For each variable, the merge of the first `limit` of `count` states, and of all of them.
std::vector<Prefix> scanBatch(Source& source, const Batch& batch, const std::string& first,
                              int count, const std::string& limit) {
    std::vector<Prefix> prefixes;
    for (const Total& total : batch.totals) {
        prefixes.push_back({source.variable(total.fold.stateType(), total.fold.identity()),
                            source.variable(total.fold.stateType(), total.fold.identity())});
    }
    source.open("for (s32 i = 0; i < {}; ++i)", count);
    for (size_t item = 0; item < prefixes.size(); ++item) {
        const Prefix& prefix = prefixes[item];
        const std::string state = batch.tables[item].at(text("{} + i", first));
        source.line("if (i == {}) {} = {};", limit, prefix.before, prefix.whole);
        source.line("{} = {};", prefix.whole, batch.totals[item].fold.merge(prefix.whole, state));
    }
    source.close();
    return prefixes;
}

/// Scans `count` holders' states within blocks of `width` holders. A holder is `span` threads.
std::vector<Prefix> scanThroughMemory(Source& source, const Tiling& tiling,
                                      const std::vector<Total>& totals, int span, int width) {
    const std::string holder = text("along / {}", span);
    std::vector<Prefix> prefixes;
    for (const Batch& batch : batchesOf(source, tiling, totals, tiling.rowThreads / span)) {
        source.line("BARRIER();");
        writeBatch(source, batch, text("along % {} == 0", span), holder);
        source.line("BARRIER();");
        const auto scanned = scanBatch(source, batch, text("{0} / {1} * {1}", holder, width), width,
                                       text("{} % {}", holder, width));
        prefixes.insert(prefixes.end(), scanned.begin(), scanned.end());
    }
    return prefixes;
}

Prefix scanByShuffles(Source& source, const Total& total, int width, int step) {
    const Fold& fold = total.fold;
    const std::string shuffle = defineShuffle(source);
    const std::string running = source.variable(fold.stateType(), total.name);
    const auto from = [&](const std::string& lane) {
        return source.variable(fold.stateType(), text("{}({}, {})", shuffle, running, lane));
    };
    for (int distance = 1; distance < width; distance *= 2) {
        const std::string earlier = from(text("THREAD - {}", distance * step));
        source.line("if (along % {} >= {}) {} = {};", width, distance, running,
                    fold.merge(earlier, running));
    }
    const std::string before = from(text("THREAD - {}", step));
    source.line("if (along % {} == 0) {} = {};", width, before, fold.identity());
    return {before, from(text("THREAD | {}", (width - 1) * step))};
}

}  // namespace

std::string defineShuffle(Source& source) { return source.define("shuffle", shuffleDefinition); }

void announceToCluster(Source& source) {
    source.line("{}", R"(asm volatile("barrier.cluster.arrive.relaxed.aligned;" ::: "memory");)");
}

void combineThreads(Source& source, const Tiling& tiling, const std::vector<Total>& totals,
                    Receivers receivers) {
    const int width = shuffleWidth(source, tiling);
    for (int distance = 1; distance < width; distance *= 2) {
        for (const Total& total : totals) {
            const std::string other = text("{}({}, THREAD ^ {})", defineShuffle(source), total.name,
                                           distance * threadStep(tiling));
            source.line("{} = {};", total.name, total.fold.merge(total.name, other));
        }
    }
    const int holders = tiling.rowThreads / width;
    if (holders == 1) {
        return;
    }
    const bool isClustered = tiling.joining == Joining::Cluster;
    const bool allGather = receivers == Receivers::EveryThread && !isClustered &&
                           std::min(holders, radix) * totals.size() <= 2 * radix;
    for (const Batch& batch : batchesOf(source, tiling, totals, holders)) {
        source.line("BARRIER();");
        writeBatch(source, batch, text("along % {} == 0", width), text("along / {}", width));
        source.line("BARRIER();");
        int count = holders;
        if (count > 2 * radix) {
            const std::string isGatherer = text("along < {}", radix);
            gatherBatch(source, batch, isGatherer, "along", count / radix, radix);
            writeBatch(source, batch, isGatherer, "along");
            source.line("BARRIER();");
            count = radix;
        }
        gatherBatch(source, batch, allGather ? "" : text("along < {}", tiling.clusterSize), "0",
                    count, 1);
    }
    if (isClustered) {
        combineCluster(source, tiling, totals);
    }
    if (receivers == Receivers::EveryThread && !allGather) {
        broadcast(source, tiling, totals);
    }
}

std::vector<Prefix> scanThreads(Source& source, const Tiling& tiling,
                                const std::vector<Total>& totals) {
    // First within blocks of threads, then over the blocks.
    int width = shuffleWidth(source, tiling);
    std::vector<Prefix> prefixes;
    if (!source.isCuda() && tiling.rowThreads > radix) {
        width = radix;
        prefixes = scanThroughMemory(source, tiling, totals, 1, width);
    } else {
        for (const Total& total : totals) {
            prefixes.push_back(width > 1 ? scanByShuffles(source, total, width, threadStep(tiling))
                                         : Prefix{total.fold.identity(), total.name});
        }
    }
    if (width == tiling.rowThreads) {
        return prefixes;
    }
    std::vector<Total> blocks;
    for (size_t item = 0; item < totals.size(); ++item) {
        blocks.push_back({totals[item].fold, prefixes[item].whole});
    }
    std::vector<Prefix> overBlocks =
        scanThroughMemory(source, tiling, blocks, width, tiling.rowThreads / width);
    for (size_t item = 0; item < totals.size(); ++item) {
        const std::string& before = overBlocks[item].before;
        source.line("{} = {};", before, totals[item].fold.merge(before, prefixes[item].before));
    }
    return overBlocks;
}

}  // namespace anyfire::gpu
