#pragma once

#include <sched.h>

#include <atomic>

namespace anyfire {

/// A one-byte lock for sections of a few instructions.
class SpinLock {
  public:
    void lock() {
        while (locked_.exchange(true, std::memory_order_acquire)) {
            sched_yield();
        }
    }

    void unlock() { locked_.store(false, std::memory_order_release); }

  private:
    std::atomic<bool> locked_ = false;
};

}  // namespace anyfire
