#pragma once

#include <vector>

#include "tests/support/backends.hpp"
#include "tests/support/host_array.hpp"

namespace anyfire::test {

using Values = std::vector<double>;

inline af::array column(const Values& values, af::dtype type = f32) {
    return upload(Reals(af::dim4(static_cast<dim_t>(values.size())), values), type);
}

inline Values valuesOf(const af::array& array) { return download(array).values; }

}  // namespace anyfire::test
