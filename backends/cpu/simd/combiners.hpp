// Kernels that reduce, scan and scatter by a combiner. Each touches exactly the lanes it is given.
#pragma once

#include <anyfire/plugin/program.h>

#include "cpu/simd/movement.hpp"

namespace anyfire::cpu {

/// A row is folded into this many bytes of accumulators whatever the vector width, so that the
/// order of a sum does not depend on it.
inline constexpr size_t foldBytes = 256;

/// Where a row has held only NaN so far.
inline constexpr uint32_t noPosition = UINT32_MAX;

/// One tile of a scan.
struct ScanTile {
    void* result;
    /// Each row's running total.
    void* totals;
    const void* values;
    /// Null where no lane starts afresh.
    const uint8_t* restarts;
    bool exclusive;
    size_t sliceLanes;
    size_t lanes;
};

using ScanKernel = void (*)(const ScanTile& tile);

/// The kernels for one combiner and type. `factors`, which only float sums take, may be null; it
/// multiplies the values.
struct Combiners {
    /// Fills with the value that changes nothing.
    void (*clear)(void* totals, size_t lanes);
    /// Combines each lane into its own total.
    void (*merge)(void* totals, const void* values, const void* factors, size_t lanes);
    /// Combines all lanes into foldBytes of totals.
    void (*fold)(void* totals, const void* values, const void* factors, size_t lanes);
    /// Combines foldBytes of totals into the first.
    void (*collapse)(void* totals);
    /// Combines each stretch of `length` lanes into a result. For MIN and MAX, `positions` may be
    /// given.
    void (*foldRows)(void* results, uint32_t* positions, const void* values, const void* factors,
                     size_t length, size_t lanes);

    /// For MIN and MAX: as merge, keeping where each total was found. The values are at `places`;
    /// if that is null they are all at `place`, which is later in the row than the totals.
    void (*mergeRanked)(void* totals, uint32_t* positions, const void* values,
                        const uint32_t* places, uint32_t place, size_t lanes);
    /// For MIN and MAX: combines lanes, the first of them at `place`, into one total and position.
    void (*foldRanked)(void* total, uint32_t* position, const void* values, uint32_t place,
                       size_t lanes);

    // One for each Tiling. The last two take no restarts.
    ScanKernel scanAlong;
    ScanKernel scanAcross;
    ScanKernel scanInterleaved;
    ScanKernel scanWholeRows;

    /// With `shared`, other threads may be combining into the same elements.
    void (*scatter)(void* base, const Indices& indices, const void* values, bool shared,
                    size_t lanes);
};

/// Null for a type that has no arithmetic.
const Combiners* combiners(afp_combiner combiner, afp_type type);

}  // namespace anyfire::cpu
