// How a program's loop nest is cut into tiles, and in what order they are visited.
#pragma once

#include <anyfire/plugin/program.h>

#include <vector>

namespace anyfire::cpu {

/// Which lanes of a tile a value has. A value has the greatest shape among its operands.
enum Shape {
    Uniform,  ///< one, which stands for all
    Full,     ///< those of the largest tile, as the value is the same along the cut axis
    Current   ///< those of the tile in hand
};

struct Loop {
    int axis;
    int64_t step;
    int64_t count;
};

/// How a tile's lanes fall on the rows.
enum class Tiling {
    AcrossRows,   ///< each lane has a row of its own; also where there are no rows
    AlongRow,     ///< all lanes lie in one row
    Interleaved,  ///< each slice takes one step along the same few rows
    WholeRows     ///< each slice is a short row
};

/// A tile is some whole axes, which make a slice, and a piece of one more, laid out densely in that
/// order.
struct Schedule {
    uint32_t rowAxes = 0;
    Tiling tiling = Tiling::AcrossRows;

    std::vector<int> wholeAxes;
    int cutAxis = AFP_NONE;
    int64_t cutExtent = 1;
    size_t sliceLanes = 1;  ///< lanes for each step along the cut axis
    size_t height = 1;      ///< the most such steps in a tile
    uint32_t tileAxes = 0;

    /// Outermost first: those over kept axes, then those over the row. Each has several steps.
    std::vector<Loop> loops;
    int keptLoops = 0;
    int64_t keptSteps = 1;
    int64_t rowSteps = 1;

    size_t lanes() const { return sliceLanes * height; }
    Shape tileShape() const { return tileAxes != 0 ? Current : Uniform; }
    Shape shapeOf(uint32_t axes) const;

    /// Whether a tile has several rows, and several lanes in each.
    bool packsRows() const { return tiling == Tiling::Interleaved || tiling == Tiling::WholeRows; }
    /// How many rows a tile of this many lanes has.
    size_t rowsIn(size_t lanes) const;
    /// The same loops, over tiles that have one lane for each row.
    Schedule oncePerRow() const;

    /// How many loops must enclose a value that varies along these axes.
    int levelOf(uint32_t axes) const;
    int innermostLevel() const { return static_cast<int>(loops.size()); }

    /// Whether this load is strided across the tile, but dense along the innermost loop.
    bool isTransposed(const afp_access& access) const;
};

Schedule makeSchedule(const afp_program& program, size_t mostLanes);

/// The axes along which the access moves.
uint32_t axesOf(const afp_program& program, const afp_access& access);

int64_t pointsAlong(const afp_program& program, uint32_t axes);

inline constexpr uint32_t allAxes = ~0U;

bool scans(const afp_program& program);

/// Whether it is a scan that must go point by point: a product of part of a row could overflow
/// where the running one does not.
bool scansInSequence(const afp_program& program);

bool isCostly(const afp_value& value);

}  // namespace anyfire::cpu
