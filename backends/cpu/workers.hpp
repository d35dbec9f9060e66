// Shares work among oneTBB's threads, when there is enough of it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace anyfire::cpu {

/// The most threads that work on one call. It is 1 in the child of a fork.
unsigned threadCount();

inline double nanosecondsToCopy(int64_t bytes) { return 0.1 * static_cast<double>(bytes); }

/// Tasks numbered from zero, and as many workers as their time is worth.
class Tasks {
  public:
    /// `nanoseconds` is a guess at the time that all of them take on one thread.
    Tasks(int64_t count, double nanoseconds);

    /// Hands the tasks out singly and in order, so that one may wait for those before it.
    Tasks inOrder() const;

    size_t workers() const { return workers_; }

    /// One worker's ranges of tasks.
    class Share {
      public:
        Share(const Tasks& tasks, std::atomic<int64_t>& taken, size_t worker)
            : worker(worker), tasks_(tasks), taken_(taken) {}

        /// Sets `first` and `end`; false when no tasks are left.
        bool next();

        const size_t worker;
        int64_t first = 0;
        int64_t end = 0;

      private:
        const Tasks& tasks_;
        std::atomic<int64_t>& taken_;
    };

    /// Calls `body(share)` once for each worker, perhaps one after another, and waits.
    template <class Body>
    void run(Body body) const {
        alignas(64) std::atomic<int64_t> taken = 0;
        auto work = [&](size_t worker) {
            Share share(*this, taken, worker);
            body(share);
        };
        if (workers_ == 1) {
            work(0);
        } else {
            runInParallel(&work, [](void* context, size_t worker) {
                (*static_cast<decltype(work)*>(context))(worker);
            });
        }
    }

    template <class Body>
    void forEachRange(Body body) const {
        run([&](Share& share) {
            while (share.next()) {
                body(share.first, share.end);
            }
        });
    }

  private:
    void runInParallel(void* context, void (*work)(void*, size_t)) const;

    int64_t count_;
    size_t workers_ = 1;
    /// Tasks taken at a time; zero where each worker has one fixed range.
    int64_t batch_ = 0;
};

}  // namespace anyfire::cpu
