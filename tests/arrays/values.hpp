// Short arrays written out in a test.
#pragma once

#include <vector>

#include "tests/support/backends.hpp"
#include "tests/support/host_array.hpp"

namespace anyfire::test {

inline testing::AssertionResult holds(const af::array& actual, std::vector<double> expected) {
    return matches(actual, column(std::move(expected)));
}

/// 0, 1, 2, ... in dense order.
inline Reals counting(const af::dim4& dims) {
    Reals host(dims);
    for (size_t index = 0; index < host.values.size(); ++index) {
        host.values[index] = static_cast<double>(index);
    }
    return host;
}

inline std::string lastError() {
    char* message = nullptr;
    af_get_last_error(&message, nullptr);
    std::string copy = message;
    af_free_host(message);
    return copy;
}

}  // namespace anyfire::test
