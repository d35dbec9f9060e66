#include "support/fork.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>

#include "support/failure.hpp"
#include "system/text.hpp"

namespace anyfire::support {
namespace {

std::atomic<bool> forked{false};
std::atomic<pid_t> starter{0};

}  // namespace

void watchForFork() {
    pid_t nobody = 0;
    if (starter.compare_exchange_strong(nobody, getpid())) {
        pthread_atfork(nullptr, nullptr, [] { forked = true; });
    }
}

bool hasForked() { return forked.load(std::memory_order_relaxed); }

void refuseIfForked() {
    if (hasForked()) {
        throw Failure(AFP_DEVICE_LOST, inOneLine(forkedFinding()));
    }
}

Finding forkedFinding() {
    return {.cause = "forked-after-init",
            .summary = "this process was forked after its parent had started the driver",
            .evidence = {text("process {} started the driver; this is process {}", starter.load(),
                              getpid())},
            .fixes = {"Fork before the first use of this backend, or start workers afresh (in "
                      "Python: multiprocessing.set_start_method(\"spawn\"))"}};
}

}  // namespace anyfire::support
