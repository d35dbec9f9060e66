#include "support/failure.hpp"

#include <algorithm>
#include <cstring>
#include <new>

namespace anyfire::support {
namespace {

// Plain bytes, so that a failure can be recorded with no memory left, or while the thread exits.
// Large enough for a compiler's whole log.
constexpr size_t messageCapacity = size_t{64} * 1024;
thread_local char message[messageCapacity];

afp_result record(afp_result result, const char* words) {
    const size_t length = std::min(std::strlen(words), messageCapacity - 1);
    std::memcpy(message, words, length);
    message[length] = '\0';
    return result;
}

}  // namespace

afp_result recordCurrentException() noexcept {
    try {
        throw;
    } catch (const Failure& failure) {
        return record(failure.result(), failure.what());
    } catch (const std::bad_alloc&) {
        return record(AFP_OUT_OF_MEMORY, "out of host memory");
    } catch (const std::exception& error) {
        return record(AFP_FAILED, error.what());
    } catch (...) {
        return record(AFP_FAILED, "unexpected exception");
    }
}

const char* lastError() { return message; }

}  // namespace anyfire::support
