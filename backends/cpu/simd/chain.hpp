// A chain fuses a run of operations. It takes eight vectors at a time through all its links; each
// link leaves its result in registers and jumps to the next. Its lanes are words of 32 or 64 bits,
// in which narrower types lie zero-extended.
#pragma once

#include <anyfire/plugin/program.h>

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace anyfire::cpu {

/// Where a link finds an operand.
enum class Source {
    Previous,  ///< the result of the link before
    Tile,
    Uniform
};

using Sources = std::array<Source, 3>;
using LinkCode = void (*)();

struct Link {
    struct Place {
        uint32_t index;  ///< into the table of addresses
        /// Applied to the lane's number. Zero for a value that never leaves the chain, which so
        /// needs room for only one group of vectors.
        uint32_t laneMask;
    };

    LinkCode code;
    Place places[3];
};

/// A later tile in memory, which a chain fetches at the pace of its own work.
struct Inflow {
    const std::byte* tile;
    size_t laneBytes;
};

/// One of a chain's results, which it copies past the caches at the pace of its own work.
struct Outflow {
    std::byte* target;
    const std::byte* tile;
    size_t laneBytes;
};

/// The links for one size of word. A function gives null or nothing where it has no link.
struct ChainKernels {
    /// Most links need the previous result as one of their operands.
    LinkCode (*operation)(afp_op op, afp_type operandType, const Sources& sources);
    LinkCode (*select)(const Sources& sources);
    /// The links, perhaps none, that convert the previous result.
    std::optional<std::vector<LinkCode>> (*cast)(afp_type from, afp_type to);
    /// Reads the tile at the first place.
    LinkCode (*load)(size_t elementBytes);
    /// Writes the previous result at the first place, and passes it on unless the chain ends.
    LinkCode (*store)(size_t elementBytes, bool ends);
    /// Tiles follow MapKernel's rules.
    void (*run)(const Link* links, const void* const* addresses, size_t lanes,
                std::span<const Inflow> inflows, std::span<const Outflow> outflows);
};

/// Null if there are no chains with words of this size.
const ChainKernels* chainKernels(size_t wordBytes);

}  // namespace anyfire::cpu
