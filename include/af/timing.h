/* Timing, in seconds. */
#ifndef AF_TIMING_H
#define AF_TIMING_H

#include <af/defines.h>

#ifdef __cplusplus

#include <sys/time.h>

namespace af {

/* A stopwatch on the host. Evaluate and sync before stopping it, or the work may not have run. */
struct timer {
    timeval val;

    AFAPI static timer start();
    AFAPI static double stop(timer start);
    /* Since this thread's last start(). */
    AFAPI static double stop();
};

/* The typical time of one call, device work included. `fn` must evaluate its results. */
AFAPI double timeit(void (*fn)());

}  // namespace af

#endif

#endif
