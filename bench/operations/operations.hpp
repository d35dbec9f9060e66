// One case for each family of memory-bound operations, over types, axes and views.
#pragma once

#include <arrayfire.h>

#include <functional>
#include <string>
#include <vector>

namespace anyfire::bench {

struct Operation {
    std::string name;
    af::dtype type;
    /// The input's shape, given about how many elements it should have.
    std::function<af::dim4(dim_t)> shape;
    /// The fewest bytes that it must move, in multiples of the input's.
    double traffic;
    std::function<af::array(const af::array&)> compute;
};

std::vector<Operation> operations();

}  // namespace anyfire::bench
