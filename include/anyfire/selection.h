/* Which backend and device do the work, and why. A `choice` is written as ANYFIRE_BACKEND is:
 * "cuda", "opencl:1", or a list in order of preference such as "cuda,cpu". */
#ifndef ANYFIRE_SELECTION_H
#define ANYFIRE_SELECTION_H

#include <anyfire/status.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Strongest first. */
typedef enum anyfire_rule {
    ANYFIRE_RULE_THREAD,      /* af_set_backend */
    ANYFIRE_RULE_PROCESS,     /* anyfire_set_default_backend */
    ANYFIRE_RULE_ENVIRONMENT, /* ANYFIRE_BACKEND */
    ANYFIRE_RULE_LINKED,      /* -lafcuda, -lafopencl or -lafcpu */
    ANYFIRE_RULE_AUTOMATIC
} anyfire_rule;

typedef struct anyfire_selection {
    af_backend backend;
    const char* name;
    int device;
    anyfire_rule rule;
    const char* reason; /* the rule in words */
    /* The backends that would have been preferred, each with its cause. */
    const anyfire_status* skipped;
    size_t skipped_count;
} anyfire_selection;

/* This thread's backend, which is chosen now if it has none yet. */
AFAPI af_err anyfire_get_selection(const anyfire_selection** out);
AFAPI af_err anyfire_release_selection(const anyfire_selection* selection);

/* As af_set_backend: for this thread, and a failure changes nothing. */
AFAPI af_err anyfire_set_backend(const char* choice);

/* For every thread that has not chosen a backend or device itself. "auto" takes the default away.
 */
AFAPI af_err anyfire_set_default_backend(const char* choice);

/* As anyfire_set_backend, until the matching pop puts back this thread's backend and device. */
AFAPI af_err anyfire_push_backend(const char* choice);
AFAPI af_err anyfire_pop_backend(void);

/* Someone else's plugin gets an id from 16 up, which af_set_backend takes. Names last until exit;
 * AF_BACKEND_DEFAULT's is the active backend's. */
AFAPI af_err anyfire_get_backend_id(af_backend* out, const char* name);
AFAPI af_err anyfire_get_backend_name(const char** out, af_backend backend);

/* "cuda", "opencl", "cpu", then any other plugins that are installed; null past the last. */
AFAPI af_err anyfire_get_installed_backend(const char** out, unsigned index);

/* Called before main() by the libraries afcuda, afopencl and afcpu. It loads nothing, and the first
 * call wins. */
AFAPI void anyfire_set_linked_default(af_backend backend);

#ifdef __cplusplus
}
#endif

#endif
