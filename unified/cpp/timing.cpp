#include <af/timing.h>

#include <algorithm>
#include <array>
#include <chrono>

#include "cpp/call.hpp"

namespace af {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::microseconds;
using std::chrono::seconds;

thread_local timer lastStarted;

double secondsSince(Clock::time_point start) {
    return std::chrono::duration<double>(Clock::now() - start).count();
}

double timeCalls(void (*fn)(), long calls) {
    sync();
    const Clock::time_point start = Clock::now();
    for (long i = 0; i < calls; ++i) {
        fn();
    }
    sync();
    return secondsSince(start);
}

}  // namespace

timer timer::start() {
    const auto now = std::chrono::floor<microseconds>(Clock::now().time_since_epoch());
    lastStarted.val = {now / seconds(1), (now % seconds(1)).count()};
    return lastStarted;
}

double timer::stop(timer start) {
    return secondsSince(
        Clock::time_point(seconds(start.val.tv_sec) + microseconds(start.val.tv_usec)));
}

double timer::stop() { return stop(lastStarted); }

double timeit(void (*fn)()) {
    if (fn == nullptr) {
        anyfire::cpp::fail(AF_ERR_ARG, "af::timeit: argument 'fn': got a null pointer");
    }
    // Long enough to hide the cost of the closing sync.
    constexpr double secondsPerSample = 0.02;

    timeCalls(fn, 1);  // compiles the kernels
    long calls = 1;
    while (timeCalls(fn, calls) < secondsPerSample) {
        calls *= 2;
    }
    std::array<double, 9> samples;
    std::generate(samples.begin(), samples.end(), [&] { return timeCalls(fn, calls); });
    std::sort(samples.begin(), samples.end());
    return samples[samples.size() / 2] / static_cast<double>(calls);
}

}  // namespace af
