#include "cpu/deep_stack.hpp"

#include <pthread.h>

#include <cstdint>

#include "support/failure.hpp"
#include "system/strings.hpp"
#include "system/text.hpp"

namespace anyfire::cpu {
namespace {

struct Stack {
    uintptr_t lowest = 0;
    size_t bytes = 0;
};

/// Empty if it is unknown.
Stack stackOfThisThread() {
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) {
        return {};
    }
    void* lowest = nullptr;
    size_t bytes = 0;
    pthread_attr_getstack(&attributes, &lowest, &bytes);
    pthread_attr_destroy(&attributes);
    return {reinterpret_cast<uintptr_t>(lowest), bytes};
}

size_t stackLeft() {
    thread_local const Stack stack = stackOfThisThread();
    const size_t left = reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - stack.lowest;
    // A coroutine runs on a stack of its own, whose size we cannot know.
    return left < stack.bytes ? left : 0;
}

void* run(void* body) {
    (*static_cast<std::function<void()>*>(body))();
    return nullptr;
}

}  // namespace

void withStack(size_t bytes, std::function<void()> body) {
    if (stackLeft() >= bytes) {
        body();
        return;
    }
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    // Thread-local variables take their room from it too.
    pthread_attr_setstacksize(&attributes, 2 * bytes);
    pthread_t thread{};
    const int error = pthread_create(&thread, &attributes, run, &body);
    pthread_attr_destroy(&attributes);
    if (error != 0) {
        throw support::Failure(
            AFP_OUT_OF_MEMORY,
            text("this thread has under {} bytes of stack left, and another cannot be started: {}",
                 bytes, system::errorText(error)));
    }
    pthread_join(thread, nullptr);
}

}  // namespace anyfire::cpu
