#include "common/error.hpp"

namespace anyfire {

void fail(af_err code, const std::string& message) { throw Error(code, message); }

void badArgument(af_err code, std::string_view name, std::string_view got,
                 std::string_view wanted) {
    fail(code, text("argument '{}': got {}, wanted {}", name, got, wanted));
}

void badArgument(af_err code, std::string_view name, int64_t got, std::string_view wanted) {
    badArgument(code, name, std::to_string(got), wanted);
}

void requireInRange(std::string_view name, int64_t value, int64_t low, int64_t high) {
    if (value < low || value > high) {
        badArgument(AF_ERR_ARG, name, value, text("{} to {}", low, high));
    }
}

}  // namespace anyfire
