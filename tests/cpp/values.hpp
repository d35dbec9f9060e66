#pragma once

#include <vector>

#include "tests/support/backends.hpp"
#include "tests/support/host_array.hpp"

namespace anyfire::test {

using Values = std::vector<double>;

inline Values valuesOf(const af::array& array) { return download(array).values; }

}  // namespace anyfire::test
