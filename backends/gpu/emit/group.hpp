// How the threads that share a row put their states together. Every thread of the group must reach
// this text. CUDA goes through shuffles as far as a warp reaches; the rest is local memory.
#pragma once

#include "gpu/emit/body.hpp"
#include "gpu/emit/fold.hpp"

namespace anyfire::gpu {

/// A variable that holds a fold's state.
struct Total {
    Fold fold;
    std::string name;
};

enum class Receivers { FirstThread, EveryThread };

/// Merges each variable over the row's threads, in a fixed order, and over a cluster's groups too.
void combineThreads(Source& source, const Tiling& tiling, const std::vector<Total>& totals,
                    Receivers receivers);

/// Must come before the first combineThreads() of a kernel that runs in clusters.
void announceToCluster(Source& source);

struct Prefix {
    std::string before;  ///< the merged states of the row's earlier threads
    std::string whole;   ///< and those of all its threads
};

std::vector<Prefix> scanThreads(Source& source, const Tiling& tiling,
                                const std::vector<Total>& totals);

/// CUDA: defines shuffle(x, lane), for any type of whole words.
std::string defineShuffle(Source& source);

}  // namespace anyfire::gpu
