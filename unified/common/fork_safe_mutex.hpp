#pragma once

#include <mutex>

namespace anyfire {

/// A lock for short work on what the whole process shares. A fork waits until all of them are free,
/// so a child never inherits one from a thread that it does not have.
class ForkSafeMutex {
  public:
    ForkSafeMutex();
    ~ForkSafeMutex();

    void lock() { mutex_.lock(); }
    void unlock() { mutex_.unlock(); }

  private:
    friend struct AllMutexes;

    std::mutex mutex_;
    ForkSafeMutex* next_ = nullptr;
};

}  // namespace anyfire
