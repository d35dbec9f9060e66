// The benchmark set: f32 workloads, each written the plain way from basic operations.
#pragma once

#include <anyfire.h>
#include <arrayfire.h>

#include <functional>
#include <string>
#include <vector>

namespace anyfire::bench {

struct Sizes {
    dim_t elements;  // of a large array
    dim_t side;      // of a square one
    dim_t bodies;
    dim_t points;
    dim_t lanes;
    dim_t steps;
};

inline constexpr Sizes smallSizes{1 << 20, 1024, 1024, 1 << 12, 1024, 64};
inline constexpr Sizes mediumSizes{1 << 24, 4096, 4096, 1 << 16, 8192, 512};
inline constexpr Sizes largeSizes{1 << 26, 8192, 16384, 1 << 20, 32768, 512};

struct Workload {
    std::string name;
    std::function<Arrays()> makeInputs;
    std::function<Arrays(const Arrays&)> compute;

    /// The results, each stored densely in device memory.
    Arrays run(const Arrays& inputs) const;
};

std::vector<Workload> workloads(const Sizes& sizes);

}  // namespace anyfire::bench
