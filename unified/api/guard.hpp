// The C boundary: exceptions become an af_err and this thread's last error.
#pragma once

#include <af/defines.h>

#include <string>

#include "common/error.hpp"

namespace anyfire::api {

/// Keeps "function: message" for the exception being handled, and gives its code.
af_err recordCurrentException(const char* function) noexcept;

/// This thread's last error, which is then cleared: under 1,024 bytes, and empty if there is none.
std::string takeLastError();

template <class Body>
af_err guard(const char* function, Body&& body) noexcept {
    try {
        body();
        return AF_SUCCESS;
    } catch (...) {
        return recordCurrentException(function);
    }
}

}  // namespace anyfire::api
