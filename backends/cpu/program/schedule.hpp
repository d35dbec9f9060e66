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

/// A tile is some whole axes and a piece of one more, laid out densely in that order. They are all
/// row axes or all kept ones.
struct Schedule {
    uint32_t rowAxes = 0;
    bool lanesAlongRow = false;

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

bool isCostly(const afp_value& value);

}  // namespace anyfire::cpu
