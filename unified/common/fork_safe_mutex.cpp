#include "common/fork_safe_mutex.hpp"

#include <pthread.h>

#include <thread>
#include <utility>

namespace anyfire {

struct AllMutexes {
    static inline std::mutex listing;
    static inline ForkSafeMutex* first = nullptr;

    /// They nest in no fixed order, so this never waits for one while it holds another.
    static void lock() {
        for (;;) {
            listing.lock();
            ForkSafeMutex* next = first;
            while (next != nullptr && next->mutex_.try_lock()) {
                next = next->next_;
            }
            if (next == nullptr) {
                return;
            }
            unlockUpTo(next);
            std::this_thread::yield();
        }
    }

    static void unlock() { unlockUpTo(nullptr); }

    static void unlockUpTo(const ForkSafeMutex* end) {
        for (ForkSafeMutex* held = first; held != end; held = held->next_) {
            held->unlock();
        }
        listing.unlock();
    }
};

namespace {

// Registered before any plugin's, and so run after them: their waits may need these locks.
[[maybe_unused]] const int forkHandlers =
    pthread_atfork(AllMutexes::lock, AllMutexes::unlock, AllMutexes::unlock);

}  // namespace

ForkSafeMutex::ForkSafeMutex() {
    const std::lock_guard lock(AllMutexes::listing);
    next_ = std::exchange(AllMutexes::first, this);
}

ForkSafeMutex::~ForkSafeMutex() {
    const std::lock_guard lock(AllMutexes::listing);
    ForkSafeMutex** link = &AllMutexes::first;
    while (*link != this) {
        link = &(*link)->next_;
    }
    *link = next_;
}

}  // namespace anyfire
