#include "api/guard.hpp"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>

namespace anyfire::api {
namespace {

// Plain bytes, so that an error can be recorded with no memory left, or while the thread exits.
constexpr size_t capacity = 1024;
thread_local char lastError[capacity];

bool continuesCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

af_err record(af_err code, const char* function, const char* message) {
    char whole[capacity + 1];
    std::snprintf(whole, sizeof(whole), "%s: %s", function, message);
    size_t length = strnlen(whole, capacity - 1);
    while (continuesCharacter(whole[length])) {
        --length;
    }
    std::memcpy(lastError, whole, length);
    lastError[length] = '\0';

    const char* print = std::getenv("AF_PRINT_ERRORS");
    if (print != nullptr && *print != '\0' && *print != '0') {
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
