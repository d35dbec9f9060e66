/* Recurrences whose step is ordinary elementwise array code, traced once and run as one launch. */
#ifndef ANYFIRE_RECURRENCE_H
#define ANYFIRE_RECURRENCE_H

#include <af/defines.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Writes a new handle to next[i] for each state, of that state's type; the library releases them.
 * `states` and `inputs` stand for one step's slices. They have no values, so they can only be used
 * in elementwise calls, and only until this returns. */
typedef af_err (*anyfire_step)(af_array* next, const af_array* states, const af_array* inputs,
                               void* context);

/* out[i] is state i after each step along `dim`. The initial states (1 to 16) have extent 1 along
 * `dim`. They, the inputs (at least one) and whatever else the step reads broadcast together. */
AFAPI af_err anyfire_recur(af_array* out, anyfire_step step, void* context, const af_array* initial,
                           unsigned state_count, const af_array* inputs, unsigned input_count,
                           int dim);

#ifdef __cplusplus
}
#endif

#endif
