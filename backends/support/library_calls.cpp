#include "support/library_calls.hpp"

#include <pthread.h>

#include <bit>
#include <chrono>
#include <cstdlib>
#include <thread>

namespace anyfire::support {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

// A library's own thread may be the one that exits, so no wait can be endless.
constexpr auto longestWait = 30s;
// A process that is still there after this is probably joining the paused thread.
constexpr auto pauseAtExit = 2s;
constexpr auto pollingPeriod = 100us;
constexpr Clock::time_point never = Clock::time_point::max();

std::atomic<int> threadsInside = 0;
std::atomic<int> forksUnderWay = 0;
std::atomic<bool> isExiting = false;
std::atomic<Clock::time_point> pauseEnds = never;

thread_local int depth = 0;
thread_local bool isExitingThread = false;

void awaitOtherThreads() {
    const int own = depth > 0 ? 1 : 0;
    const Clock::time_point deadline = Clock::now() + longestWait;
    while (threadsInside > own && Clock::now() < deadline) {
        std::this_thread::sleep_for(pollingPeriod);
    }
}

void beginExit() {
    if (!isExiting.exchange(true)) {
        isExitingThread = true;
        awaitOtherThreads();
        pauseEnds = Clock::now() + pauseAtExit;
    }
}

bool mustPause() { return isExiting && !isExitingThread && Clock::now() < pauseEnds.load(); }

void enter() {
    if (depth++ > 0) {
        return;
    }
    const auto mustWait = [] { return forksUnderWay > 0 || mustPause(); };
    for (++threadsInside; mustWait(); ++threadsInside) {
        --threadsInside;
        while (mustWait()) {
            std::this_thread::sleep_for(pollingPeriod);
        }
    }
}

void leave() {
    if (--depth == 0) {
        --threadsInside;
    }
}

void forgetOtherThreads() {
    threadsInside = depth > 0 ? 1 : 0;
    forksUnderWay = 0;
}

[[maybe_unused]] const int forkHandler = pthread_atfork(nullptr, nullptr, forgetOtherThreads);

}  // namespace

void holdBackForks() {
    const auto prepare = [] {
        ++forksUnderWay;
        awaitOtherThreads();
    };
    pthread_atfork(
        prepare, [] { --forksUnderWay; }, nullptr);
}

HostCall::HostCall() {
    static std::atomic<bool> isFirst = true;
    if (isFirst && isFirst.exchange(false)) {
        std::atexit(beginExit);
        holdBackForks();
    }
    enter();
}

HostCall::~HostCall() { leave(); }

VendorCall::VendorCall(Count& calls) : calls_(calls) {
    enter();
    if (isExiting && depth == 1) {
        leave();
        refuseAtExit();
    }
}

// Exit handlers run newest first, and a vendor adds to them as it meets new work. Ours stays ahead
// by being added again, ever more rarely.
VendorCall::~VendorCall() {
    if (std::has_single_bit(++calls_) && !isExiting) {
        std::atexit(beginExit);
    }
    leave();
}

void refuseAtExit() {
    while (mustPause()) {
        std::this_thread::sleep_for(pollingPeriod);
    }
    throw Failure(
        AFP_UNAVAILABLE,
        "the process is exiting, and the device's driver and libraries are shutting down");
}

}  // namespace anyfire::support
