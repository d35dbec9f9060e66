#include "api/guard.hpp"

#include <cstdio>
#include <new>

#include "system/environment.hpp"

namespace anyfire::api {
namespace {

// Plain bytes, so that an error can be recorded with no memory left, or while the thread exits.
constexpr size_t capacity = 1024;
thread_local char lastError[capacity];

af_err record(af_err code, const char* function, const char* message) {
    char whole[capacity + 1];
    std::snprintf(whole, sizeof(whole), "%s: %s", function, message);
    const std::string_view kept = system::clip(whole, capacity - 1);
    lastError[kept.copy(lastError, kept.size())] = '\0';

    if (system::isSwitchedOn("AF_PRINT_ERRORS")) {
        std::fprintf(stderr, "%s: %s\n", function, message);
    }
    return code;
}

}  // namespace

af_err recordCurrentException(const char* function) noexcept {
    try {
        throw;
    } catch (const Error& error) {
        return record(error.code(), function, error.what());
    } catch (const std::bad_alloc&) {
        return record(AF_ERR_NO_MEM, function, "out of host memory");
    } catch (const std::exception& error) {
        return record(AF_ERR_INTERNAL, function, error.what());
    } catch (...) {
        return record(AF_ERR_UNKNOWN, function, "unexpected exception");
    }
}

std::string takeLastError() {
    std::string message = lastError;
    lastError[0] = '\0';
    return message;
}

}  // namespace anyfire::api
