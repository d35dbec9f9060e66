#ifndef ANYFIRE_CHECK_HPP
#define ANYFIRE_CHECK_HPP

#include <af/device.h>
#include <af/exception.h>

namespace anyfire {
namespace detail {

/// Throws af::exception, with the last error's text, unless a C call succeeded.
inline void check(af_err code) {
    if (code == AF_SUCCESS) {
        return;
    }
    char* message = nullptr;
    af_get_last_error(&message, nullptr);
    const af::exception error(code, message ? message : "");
    af_free_host(message);
    throw af::exception(error);
}

}  // namespace detail
}  // namespace anyfire

#endif
