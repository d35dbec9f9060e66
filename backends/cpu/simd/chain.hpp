// A chain fuses a run of float operations. It takes eight vectors at a time through all its links;
// each link leaves its result in registers and jumps to the next.
#pragma once

#include <anyfire/plugin/program.h>

#include <array>
#include <cstddef>

namespace anyfire::cpu {

/// Where a link finds an operand.
enum class Source {
    Previous,  ///< the result of the link before
    Tile,
    Uniform
};

using LinkCode = void (*)();

struct Link {
    struct Place {
        uint32_t index;  ///< into the table of addresses
        /// Applied to the byte offset in the tile. Zero for a value that never leaves the chain,
        /// which so needs room for only one group of vectors.
        uint32_t offsetMask;
    };

    LinkCode code;
    Place places[3];
};

struct ChainKernels {
    /// Null for an operation that has no link.
    LinkCode (*operation)(afp_op op, const std::array<Source, 3>& sources);
    /// Writes the previous result at the first place, and passes it on.
    LinkCode store;
    /// As `store`, and ends the chain.
    LinkCode finish;
    /// Tiles follow MapKernel's rules.
    void (*run)(const Link* links, const void* const* addresses, size_t lanes);
};

/// Null if there are no chains of this type.
const ChainKernels* chainKernels(afp_type type);

}  // namespace anyfire::cpu
