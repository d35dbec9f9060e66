#include "cpu/workers.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <pthread.h>

#include <algorithm>
#include <optional>

#include "cpu/floating_point.hpp"
#include "cpu/machine.hpp"

namespace anyfire::cpu {
namespace {

// A child has none of its parent's threads, and perhaps some of their locks.
std::atomic<bool> forked = false;
[[maybe_unused]] const int forkHandler = pthread_atfork(nullptr, nullptr, [] { forked = true; });

struct Threads {
    explicit Threads(int count) : arena(count) {
        if (count > tbb::info::default_concurrency()) {
            raisedLimit.emplace(tbb::global_control::max_allowed_parallelism, count);
        }
        // An arena runs all its work in the environment of the thread that started it.
        const DefaultFloatingPoint environment;
        arena.initialize();
    }

    std::optional<tbb::global_control> raisedLimit;
    tbb::task_arena arena;
};

tbb::task_arena& arena() {
    // Never destroyed, so that programs can run while the process exits.
    static Threads* const shared = new Threads(static_cast<int>(threadCount()));
    return shared->arena;
}

}  // namespace

unsigned threadCount() {
    static const unsigned threads = requestedThreads().value_or(usableProcessors());
    return forked.load(std::memory_order_relaxed) ? 1 : threads;
}

Tasks::Tasks(int64_t count, double nanoseconds) : count_(count) {
    constexpr double worthSharing = 10'000;
    constexpr double worthAWorker = 2'500;
    if (nanoseconds < worthSharing || count < 2) {
        return;
    }
    workers_ = static_cast<size_t>(std::min({nanoseconds / worthAWorker, static_cast<double>(count),
                                             static_cast<double>(threadCount())}));
    // Short work has fixed ranges, which finds each one's data still in that thread's cache.
    constexpr double worthBalancing = 100'000;
    constexpr int64_t batchesPerWorker = 16;
    if (workers_ > 1 && nanoseconds > worthBalancing * static_cast<double>(workers_)) {
        batch_ = std::max<int64_t>(1, count / (static_cast<int64_t>(workers_) * batchesPerWorker));
    }
}

Tasks Tasks::inOrder() const {
    Tasks ordered = *this;
    ordered.batch_ = 1;
    return ordered;
}

bool Tasks::Share::next() {
    const int64_t count = tasks_.count_;
    if (tasks_.batch_ != 0) {
        first = taken_.fetch_add(tasks_.batch_, std::memory_order_relaxed);
        end = std::min(first + tasks_.batch_, count);
    } else if (end != 0) {
        return false;
    } else if (tasks_.workers_ == 1) {
        end = count;
    } else {
        const auto workers = static_cast<int64_t>(tasks_.workers_);
        first = count * static_cast<int64_t>(worker) / workers;
        end = count * static_cast<int64_t>(worker + 1) / workers;
    }
    return first < end;
}

void Tasks::runInParallel(void* context, void (*work)(void*, size_t)) const {
    arena().execute([&] {
        tbb::parallel_for(
            size_t{0}, workers_, [&](size_t worker) { work(context, worker); },
            tbb::static_partitioner());
    });
}

}  // namespace anyfire::cpu
