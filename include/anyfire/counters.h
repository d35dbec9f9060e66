/* How much work the library has launched, which shows how well an expression fused. */
#ifndef ANYFIRE_COUNTERS_H
#define ANYFIRE_COUNTERS_H

#include <af/defines.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Fused programs that this thread has launched. Sorts, copies and library calls are not programs.
 */
AFAPI af_err anyfire_get_program_count(uint64_t* count);

/* Plans that this thread has made. A loop whose shapes stay the same soon makes no more. */
AFAPI af_err anyfire_get_plan_count(uint64_t* count);

#ifdef __cplusplus
}

#include <anyfire/check.hpp>

namespace anyfire {

inline uint64_t programCount() {
    uint64_t count = 0;
    detail::check(anyfire_get_program_count(&count));
    return count;
}

inline uint64_t planCount() {
    uint64_t count = 0;
    detail::check(anyfire_get_plan_count(&count));
    return count;
}

}  // namespace anyfire
#endif

#endif
