#include <anyfire/counters.h>

#include "api/guard.hpp"
#include "plan/evaluate.hpp"

using namespace anyfire;

af_err anyfire_get_program_count(uint64_t* count) {
    return api::guard(__func__, [&] {
        requireNotNull("count", count);
        *count = plan::counters().programs;
    });
}

af_err anyfire_get_plan_count(uint64_t* count) {
    return api::guard(__func__, [&] {
        requireNotNull("count", count);
        *count = plan::counters().plans;
    });
}
