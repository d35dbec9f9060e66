#pragma once

#include <cstdlib>
#include <string>

namespace anyfire::test {

/// Whether ANYFIRE_TEST_REQUIRE, a list such as "cpu,opencl", names the backend. Its tests then
/// fail where they would skip, so that a broken backend cannot pass for an absent one.
inline bool isRequired(const std::string& backend) {
    const char* required = std::getenv("ANYFIRE_TEST_REQUIRE");
    return std::string(required != nullptr ? required : "cpu").find(backend) != std::string::npos;
}

}  // namespace anyfire::test
