// Plugins throw inside, and turn what they threw into a result at the ABI.
#pragma once

#include <anyfire/plugin/base.h>

#include <stdexcept>
#include <string>

namespace anyfire::support {

class Failure : public std::runtime_error {
  public:
    Failure(afp_result result, const std::string& message)
        : std::runtime_error(message), result_(result) {}

    afp_result result() const { return result_; }

  private:
    afp_result result_;
};

/// Keeps the words of the exception being handled for lastError(), and gives its result.
afp_result recordCurrentException() noexcept;

/// afp_plugin::last_error.
const char* lastError();

template <class Body>
afp_result guarded(Body&& body) noexcept {
    try {
        body();
        return AFP_OK;
    } catch (...) {
        return recordCurrentException();
    }
}

}  // namespace anyfire::support
