#include "gpu/sort/sort.hpp"

#include <algorithm>
#include <bit>

#include "gpu/dialect.hpp"
#include "gpu/plan/schedules.hpp"
#include "gpu/sort/kernels.hpp"
#include "system/trace.hpp"

namespace anyfire::gpu {
namespace {

// Beyond this length digits are cheaper than merges.
constexpr int64_t longestMerged = 256;

// Two bits of a count say whether it is known, and the last tile's includes its filling.
constexpr int64_t longestNarrow = (int64_t{1} << 30) - (int64_t{1} << 16);

constexpr int64_t longestSegment = int64_t{1} << 30;

struct Buffers {
    afp_pointer keys;
    afp_pointer positions;
};

/// Thrown when a compiled kernel cannot run as many threads as it was written for.
struct GroupTooLarge {
    uint32_t limit;
};

class Sorter {
  public:
    Sorter(Context& context, const afp_sort& request, int groupSize)
        : context_(context),
          traits_(context.device().traits()),
          request_(request),
          keyBytes_(static_cast<int64_t>(afp_size_of(request.key_type))),
          hasPositions_(request.positions.memory != nullptr),
          groupSize_(groupSize) {
        job_.length = request.length;
        job_.columns = request.columns;
        job_.flip = request.descending != 0 ? ~uint64_t{0} : 0;
        job_.filler = lastKey(request.key_type, request.descending != 0);
    }

    void run() {
        const Buffers input = {request_.keys, {}};
        const Buffers output = {request_.sorted_keys, request_.positions};
        const int mostKeys = mostKeysPerThread();
        if (request_.length <= std::min<int64_t>(longestMerged, int64_t{4} * groupSize_)) {
            constexpr int keysPerThread = 4;
            const int64_t columnsPerGroup = int64_t{groupSize_} * keysPerThread / request_.length;
            queue(formOf(SortStep::Merge, keysPerThread),
                  ceilDivide(request_.columns, columnsPerGroup), input, output);
        } else if (request_.length <= int64_t{groupSize_} * mostKeys) {
            // Each team has 256 counts to clear and add up, so a short column gets few teams.
            constexpr int fewestKeys = 8;
            groupSize_ = std::min(
                groupSize_,
                std::max(powerOfTwoFor(ceilDivide(request_.length, fewestKeys), groupSize_),
                         warpSize));
            constexpr int grain = 2;
            const auto keysPerThread = static_cast<int>(std::min<int64_t>(
                mostKeys, ceilDivide(request_.length, int64_t{groupSize_} * grain) * grain));
            queue(formOf(SortStep::Whole, keysPerThread), request_.columns, input, output);
        } else {
            sortByDigits(input, output, mostKeys);
        }
    }

  private:
    bool looksBack() const { return traits_.dialect == Dialect::Cuda; }
    bool isWide() const { return request_.length > longestNarrow; }

    SortForm formOf(SortStep step, int keysPerThread) const {
        const bool carriesPositions = hasPositions_ && step != SortStep::Histogram;
        return {step,          request_.key_type,   carriesPositions ? 1 : 0, groupSize_,
                keysPerThread, looksBack() ? 1 : 0, isWide() ? 1 : 0};
    }

    int mostKeysPerThread() const {
        const int64_t teams = ceilDivide(groupSize_, warpSize);
        const int64_t bytesPerDigit = teams * (looksBack() ? 2 : 6) + 4 + (isWide() ? 16 : 8) + 1;
        const auto available =
            static_cast<int64_t>(staticLocalBytes(traits_)) - digitCount * bytesPerDigit;
        const int64_t itemBytes = std::max<int64_t>(keyBytes_, 4) + (hasPositions_ ? 4 : 0);
        return static_cast<int>(
            std::clamp<int64_t>(available / (itemBytes * groupSize_), 1, looksBack() ? 24 : 16));
    }

    /// Cuts each column into about `wanted` segments of whole tiles, and gives the groups.
    int64_t cut(int64_t tile, int64_t wanted) {
        const int64_t tilesPerSegment =
            std::min(ceilDivide(ceilDivide(request_.length, tile), wanted), longestSegment / tile);
        job_.segmentLength = tilesPerSegment * tile;
        job_.segments = ceilDivide(request_.length, job_.segmentLength);
        return job_.segments * request_.columns;
    }

    void sortByDigits(Buffers from, const Buffers& output, int keysPerThread) {
        Device& device = context_.device();
        const int64_t passes = keyBytes_;
        const int64_t spareCount = passes > 1 ? request_.length * request_.columns : 0;
        const Scratch spareKeys(device, spareCount * keyBytes_);
        const Scratch sparePositions(device, hasPositions_ ? spareCount * sizeof(uint32_t) : 0);
        const Buffers spare = {{spareKeys.memory(), 0}, {sparePositions.memory(), 0}};

        const int64_t tile = int64_t{groupSize_} * keysPerThread;
        const int64_t fillingGroups = threadsToFill(traits_) / groupSize_ / (looksBack() ? 1 : 2);
        int64_t groups =
            cut(tile, ceilDivide(std::max<int64_t>(fillingGroups, 1), request_.columns));
        const int64_t tableBytes = digitCount * (isWide() ? 8 : 4);
        const int64_t tiles = ceilDivide(request_.length, tile);
        const size_t histogramBytes =
            tableBytes * (looksBack() ? request_.columns * passes : groups);
        const size_t tileCountBytes = looksBack() ? tableBytes * tiles * request_.columns : 0;
        const Scratch histogram(device, histogramBytes);
        const Scratch tileCounts(device, tileCountBytes);
        histogram_ = histogram.memory();
        tileCounts_ = tileCounts.memory();

        const SortForm counting = formOf(SortStep::Histogram, 8);
        if (looksBack()) {
            device.zero(histogram_, histogramBytes);
            queue(counting, groups, from, {});
            groups = cut(tile, tiles);
        }
        for (job_.pass = 0; job_.pass < passes; ++job_.pass) {
            if (looksBack()) {
                device.zero(tileCounts_, tileCountBytes);
            } else {
                queue(counting, groups, from, {});
            }
            const Buffers to = (passes - job_.pass) % 2 == 1 ? output : spare;
            queue(formOf(SortStep::Distribute, keysPerThread), groups, from, to);
            from = to;
        }
    }

    void queue(const SortForm& form, int64_t groups, const Buffers& from, const Buffers& to) {
        const auto kernel = context_.kernels().get(digestOf(bytesOfOne(form)), entryName(form.step),
                                                   [&] { return sortSource(form, traits_); });
        if (kernel->maxGroupSize() < static_cast<uint32_t>(form.groupSize) && form.groupSize > 1) {
            throw GroupTooLarge{std::max(kernel->maxGroupSize(), 1U)};
        }
        job_.keysOffset = from.keys.offset;
        job_.sortedOffset = to.keys.offset;
        job_.positionsOffset = from.positions.offset;
        job_.sortedPositionsOffset = to.positions.offset;
        const std::array arguments = {memoryArgument(from.keys.memory),
                                      memoryArgument(to.keys.memory),
                                      memoryArgument(from.positions.memory),
                                      memoryArgument(to.positions.memory),
                                      memoryArgument(histogram_),
                                      memoryArgument(tileCounts_),
                                      valueArgument(job_)};
        trace(Topic::Launch, "{}: {} groups of {} threads, each taking {} keys",
              entryName(form.step), groups, form.groupSize, form.keysPerThread);
        kernel->launch(lineOfGroups(traits_, groups, form.groupSize), arguments);
    }

    Context& context_;
    const Traits& traits_;
    const afp_sort& request_;
    int64_t keyBytes_;
    bool hasPositions_;
    int groupSize_;
    SortJob job_{};
    afp_memory histogram_ = nullptr;
    afp_memory tileCounts_ = nullptr;
};

}  // namespace

void sortColumns(Context& context, const afp_sort& request) {
    if (request.length == 0 || request.columns == 0) {
        return;
    }
    int groupSize = groupSizeFor(context.device().traits(), 256);
    for (;;) {
        try {
            Sorter(context, request, groupSize).run();
            return;
        } catch (const GroupTooLarge& refusal) {
            // The input is never written, so the sort can start again.
            groupSize = static_cast<int>(std::bit_floor(refusal.limit));
        }
    }
}

}  // namespace anyfire::gpu
