// Inner code throws Error; the C entry points turn it into an af_err.
#pragma once

#include <af/defines.h>

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include "system/text.hpp"

namespace anyfire {

class Error : public std::runtime_error {
  public:
    Error(af_err code, const std::string& message) : std::runtime_error(message), code_(code) {}

    af_err code() const { return code_; }

  private:
    af_err code_;
};

[[noreturn]] void fail(af_err code, const std::string& message);

/// Throws "argument 'dim': got 7, wanted 0 to 3". The entry point puts its own name in front.
[[noreturn]] void badArgument(af_err code, std::string_view name, std::string_view got,
                              std::string_view wanted);
[[noreturn]] void badArgument(af_err code, std::string_view name, int64_t got,
                              std::string_view wanted);

/// Fails with AF_ERR_ARG unless low <= value <= high.
void requireInRange(std::string_view name, int64_t value, int64_t low, int64_t high);

inline void requireNotNull(std::string_view name, const void* pointer) {
    if (pointer == nullptr) {
        badArgument(AF_ERR_ARG, name, "a null pointer", "a valid one");
    }
}

}  // namespace anyfire
