/* Whether a backend or a library loads and, if not, why. Strings are never null; lists of strings
 * end with a null pointer. */
#ifndef ANYFIRE_STATUS_H
#define ANYFIRE_STATUS_H

#include <af/defines.h>
#include <anyfire/plugin/status.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct anyfire_status {
    const char* backend;
    const char* path; /* of the plugin or library, if one was found */
    int available;

    /* What stopped the load; empty when available. */
    const char* cause; /* a stable id from docs/troubleshooting.md */
    afp_certainty certainty;
    const char* summary;
    const char* const* evidence;
    const char* const* fixes; /* for all the blockers, in their order */

    const afp_finding* blockers; /* deepest first */
    size_t blocker_count;
    const afp_finding* warnings;
    size_t warning_count;
    const afp_device_info* devices;
    size_t device_count;
    const afp_component* components;
    size_t component_count;
    const char* const* hardware; /* GPUs that the backend is meant to drive, usable or not */
    const char* const* notes;    /* everything else that was tried and seen */
} anyfire_status;

typedef AF_ENUM(anyfire_depth){
    /* What is already known, or else the list of devices. */
    ANYFIRE_QUICK,
    /* A fresh look that also runs a kernel and tries each library that loads on first use. */
    ANYFIRE_THOROUGH} anyfire_depth;

typedef AF_ENUM(anyfire_host){
    /* Libraries that this process has loaded win over those on the search path. */
    ANYFIRE_THIS_PROCESS, ANYFIRE_NEW_PROCESS} anyfire_host;

/* `backend` is a name such as "cuda"; a thorough look at "cuda:1" tries that device. An unavailable
 * backend is no error. No driver is started in this process, so a later fork stays safe. */
AFAPI af_err anyfire_get_status(const anyfire_status** out, const char* backend,
                                anyfire_depth depth);

/* Why any shared library would not load. None of its code is run. */
AFAPI af_err anyfire_explain_library(const anyfire_status** out, const char* path,
                                     anyfire_host host);

/* What concerns no one backend: the system, other ArrayFire installs, and the tools that build CUDA
 * extensions. It has components, warnings and notes only. */
AFAPI af_err anyfire_inspect_machine(const anyfire_status** out);

/* Null is allowed. */
AFAPI af_err anyfire_release_status(const anyfire_status* status);

/* Forgets what is known of each backend not in use, so that its next use looks afresh. */
AFAPI af_err anyfire_rescan(void);

#ifdef __cplusplus
}
#endif

#endif
