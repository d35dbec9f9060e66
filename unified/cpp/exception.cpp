#include <af/exception.h>

#include <cstdio>
#include <memory>

#include "cpp/call.hpp"

namespace af {
namespace {

const char* orEmpty(const char* text) { return text != nullptr ? text : ""; }

}  // namespace

exception::exception(af_err err, const char* msg) : code_(err) {
    std::snprintf(text_, sizeof text_, "%s", orEmpty(msg));
}

exception::exception() : exception("unknown exception") {}

exception::exception(const char* msg) : exception(AF_ERR_UNKNOWN, msg) {}

exception::exception(const char* file, unsigned line, af_err err)
    : exception(af_err_to_string(err), file, line, err) {}

exception::exception(const char* msg, const char* file, unsigned line, af_err err) : code_(err) {
    std::snprintf(text_, sizeof text_, "%s (error %d at %s:%u)", orEmpty(msg), err, orEmpty(file),
                  line);
}

exception::exception(const char* msg, const char* func, const char* file, unsigned line, af_err err)
    : code_(err) {
    std::snprintf(text_, sizeof text_, "%s (error %d in %s at %s:%u)", orEmpty(msg), err,
                  orEmpty(func), orEmpty(file), line);
}

}  // namespace af

namespace anyfire::cpp {

void throwLastError(af_err code) {
    char* text = nullptr;
    dim_t length = 0;
    af_get_last_error(&text, &length);
    const std::unique_ptr<char, af_err (*)(void*)> owner(text, af_free_host);
    throw af::exception(code, length > 0 ? text : af_err_to_string(code));
}

}  // namespace anyfire::cpp
