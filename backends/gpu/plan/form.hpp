// Everything that decides a kernel's text. Sizes, strides, origins and scalars are not here: they
// are arguments, so programs of one form share one kernel.
#pragma once

#include <anyfire/plugin/program.h>

#include <array>
#include <span>
#include <vector>

#include "gpu/digest.hpp"

namespace anyfire::gpu {

/// How many sets of groups one launch can join by Joining::LastGroup.
constexpr int64_t arrivalCounters = 16384;

/// The distance between the elements that one Philox call gives.
constexpr int randomStride = 256;

enum class Schedule : int32_t { Map, Transpose, Reduce, Scan, Carry, Bins };

/// How the groups that share a row put their parts together.
enum class Joining : int32_t {
    None,
    LastGroup,     ///< the group that finishes last combines them all
    SecondLaunch,  ///< the kernel runs again, with `phase` 1
    LookBack,      ///< each group waits for the totals of those before it
    Cluster        ///< through one another's shared memory
};

/// Axes that are walked as one, the fastest first.
struct Axes {
    std::array<int32_t, AFP_MAX_AXES> items{};
    int32_t count = 0;

    void add(int32_t axis) { items[count++] = axis; }
    const int32_t* begin() const { return items.data(); }
    const int32_t* end() const { return items.data() + count; }
    uint32_t mask() const;
    bool has(int32_t axis) const { return axis >= 0 && (mask() >> axis & 1) != 0; }
};

/// How points are dealt to threads. A chunk is `lanes` neighbouring points along `laneAxis`.
/// `rowThreads` threads share the inner axes, and the rest of the group spreads over the outer
/// ones. A thread takes `unroll` inner chunks at a time, for each of `block` outer chunks.
struct Tiling {
    Schedule schedule = Schedule::Map;
    Axes inner;
    Axes outer;
    int32_t laneAxis = AFP_NONE;
    int32_t lanes = 1;
    /// The one inner axis is no multiple of the lanes, so its end chunks may be partial.
    int32_t isRagged = 0;
    /// Ragged rows start so many lanes into a chunk that this access's chunks are aligned packs.
    int32_t aligningAccess = AFP_NONE;
    int32_t unroll = 1;
    int32_t block = 1;
    int32_t groupSize = 1;
    int32_t rowThreads = 1;
    /// Neighbouring threads are neighbours along the inner axes rather than the outer ones.
    int32_t isRowFastest = 1;
    /// A group's part of the row is one tile, which stays in registers from stage to stage.
    int32_t isResident = 0;
    Joining joining = Joining::None;
    int32_t clusterSize = 1;
    /// Scan: neighbouring threads take neighbouring chunks, rather than each a run of its own.
    int32_t isStriped = 0;
    /// Transpose: the tile's sides along the two inner axes.
    std::array<int32_t, 2> sides{};
    /// Bins: how many a group keeps in local memory; 0 if the launch says.
    int32_t binCapacity = 0;
    /// How many chunks neighbouring strips both compute, so that each writes whole memory sectors.
    int32_t overlap = 0;

    int32_t keptThreads() const { return groupSize / rowThreads; }
    int32_t stripChunks() const {
        return schedule == Schedule::Transpose ? sides[0] / lanes : keptThreads();
    }
    int32_t tileChunks() const { return rowThreads * unroll; }
    int32_t innerLanes() const { return inner.has(laneAxis) ? lanes : 1; }
    int32_t outerLanes() const { return outer.has(laneAxis) ? lanes : 1; }
};

/// The first of a kernel's numbers. Each axis's follow, and then those that accesses name.
enum Number : int32_t {
    InnerChunks,
    OuterChunks,
    OuterGroups,
    Splits,
    SegmentChunks,
    BinSpan,
    BinCopies,
    FixedNumberCount
};

/// Division by an axis's count of chunks is a multiplication by Magic and a shift.
enum class AxisNumber : int32_t { Extent, Magic, Shift, Count };

constexpr int32_t numberOf(int32_t axis, AxisNumber which) {
    return FixedNumberCount + axis * static_cast<int32_t>(AxisNumber::Count) +
           static_cast<int32_t>(which);
}

/// An access, with the place of each of its numbers, or one of these two constants.
constexpr int32_t alwaysZero = -1;
constexpr int32_t alwaysOne = -2;

struct AccessForm {
    int32_t buffer = AFP_NONE;
    std::array<int32_t, AFP_MAX_AXES> stride{};
    std::array<int32_t, AFP_MAX_AXES> rotation{};
    /// The axis along which a chunk is one aligned pack in memory, if there is one.
    int32_t packedAxis = AFP_NONE;
    /// The rotation along that axis, modulo the lanes: a chunk then straddles two packs.
    int32_t laneShift = 0;
    /// Transpose: it is read along the second inner axis, into local memory.
    int32_t isTransposed = 0;
    /// It counts the points in the order of the walk, so that a thread uses all of a Philox call.
    int32_t isDenseRandom = 0;
};

struct Signature {
    int32_t scalarCount = 0;
    int32_t numberCount = 0;
    /// Indices take 64 bits.
    int32_t isWide = 0;
    /// The parameters are too large for an argument, and lie in device memory.
    int32_t isSpilled = 0;
};

struct Form {
    std::span<const afp_value> values;
    std::span<const afp_sink> sinks;
    std::span<const afp_type> bufferTypes;
    std::vector<AccessForm> accesses;
    Tiling tiling;
    Signature signature;
};

Digest digestOf(const Form& form);

/// For each value, the longest chain of reductions that it waits for.
std::vector<int> stagesOf(std::span<const afp_value> values);

}  // namespace anyfire::gpu
