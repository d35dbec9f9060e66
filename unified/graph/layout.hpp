// Views as index arithmetic.
#pragma once

#include <anyfire/plugin/program.h>

#include <array>
#include <cstdint>
#include <optional>

#include "common/dims.hpp"

namespace anyfire::graph {

inline constexpr int maxAxes = AFP_MAX_AXES;

using AxisArray = std::array<int64_t, maxAxes>;

/// Maps an element's number in dense order to another number. The first is split into digits by
/// the extents, lowest first, and the second is origin + sum of digit * stride. That covers
/// reshapes, slices, flips, reorders, broadcasts, tiles, diagonals and sliding windows.
struct Layout {
    int rank = 0;
    int64_t origin = 0;
    AxisArray extent{};
    AxisArray stride{};

    static Layout strided(const Dims& dims, const Strides& strides, int64_t origin = 0);
    /// Reads an array of shape `from` as one of shape `to`, repeating it along its dims of 1.
    static Layout broadcast(const Dims& from, const Dims& to);

    /// Adds a digit above the others, merged with the last if the two run on from each other.
    Layout& then(int64_t nextExtent, int64_t nextStride);

    bool isIdentity() const { return origin == 0 && (rank == 0 || (rank == 1 && stride[0] == 1)); }
};

/// The axes of a loop nest.
struct Nest {
    int count = 0;
    AxisArray extent{};
};

/// Maps a point of a loop nest to a number, as afp_access does.
struct IndexMap {
    int64_t origin = 0;
    AxisArray stride{};
    AxisArray rotation{};

    bool operator==(const IndexMap&) const = default;

    /// Numbers the nest's points in order.
    static IndexMap dense(const Nest& nest);
};

/// A request to replace an axis with two, of which the lower has `lowExtent`.
struct Split {
    int axis = 0;
    int64_t lowExtent = 0;
};

/// A composed map; or else a split of the nest after which there may be one; or neither.
struct Composition {
    std::optional<IndexMap> map;
    std::optional<Split> split;
};

/// `layout` applied to the numbers that `map` gives.
Composition compose(const Nest& nest, const IndexMap& map, const Layout& layout);

/// As compose(), for the map that takes each coordinate c of `dims` to (c + amount) mod extent.
Composition composeRotation(const Nest& nest, const IndexMap& map, const Dims& dims,
                            const AxisArray& amounts);

}  // namespace anyfire::graph
