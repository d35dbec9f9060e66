/* How a plugin is opened, and how it says what it found. Strings are UTF-8, copied during the call.
 */
#ifndef ANYFIRE_PLUGIN_STATUS_H
#define ANYFIRE_PLUGIN_STATUS_H

#include <anyfire/plugin/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum afp_open_depth {
    /* Look at files only and run no vendor code. Report each driver that contact would start. With
     * none reported no probe is needed, and the front goes straight to contact in its own process.
     */
    AFP_OPEN_SURVEY,
    /* Start the drivers and list the devices. */
    AFP_OPEN_CONTACT,
    /* As contact, and also try each library that normally loads on first use. */
    AFP_OPEN_THOROUGH
} afp_open_depth;

typedef struct afp_open_request {
    uint32_t size;
    afp_open_depth depth;
    /* Drivers from the survey that must not be started, because they crash or hang. */
    const char* const* avoided_drivers;
    uint32_t avoided_driver_count;
} afp_open_request;

typedef enum afp_certainty { AFP_CONFIRMED, AFP_LIKELY, AFP_UNKNOWN } afp_certainty;

/* Something that is wrong. Both lists end with a null pointer. */
typedef struct afp_finding {
    const char* cause; /* a stable id from docs/troubleshooting.md */
    afp_certainty certainty;
    int32_t blocks; /* zero for a warning, which leaves the backend usable */
    const char* summary;
    const char* const* evidence;
    const char* const* fixes;
} afp_finding;

typedef enum afp_device_kind {
    AFP_DEVICE_CPU,
    AFP_DEVICE_GPU,
    AFP_DEVICE_ACCELERATOR
} afp_device_kind;

typedef struct afp_device_info {
    const char* name;
    const char* platform;
    const char* toolkit;
    const char* compute; /* compute capability, OpenCL version or instruction set */
    afp_device_kind kind;
    uint64_t memory_bytes;
    uint32_t compute_units;
    int32_t has_f64;
    int32_t is_default; /* the device to start on; the first, if none says so */
} afp_device_info;

/* A library beside the driver, such as NVRTC or BLAS. */
typedef struct afp_component {
    const char* name;
    int32_t available;
    const char* path;
    const char* version;
    const char* cause; /* why it is unavailable: the id of a finding in the same report */
} afp_component;

typedef struct afp_report {
    uint32_t size;
    void* context;
    /* Blockers come deepest first. */
    void (*finding)(void* context, const afp_finding* finding);
    void (*device)(void* context, const afp_device_info* device);
    void (*component)(void* context, const afp_component* component);
    /* Something tried or seen that is no fault, such as a path that was searched. */
    void (*note)(void* context, const char* text);
    /* A driver library that contact would start. */
    void (*driver)(void* context, const char* path);
    /* A file, or a variable, whose change outdates this report. */
    void (*depends_on_file)(void* context, const char* path);
    void (*depends_on_variable)(void* context, const char* name);
    /* What the plugin is about to do, and the cause to give if the process dies there (null for
     * driver-crashed or driver-hung). */
    void (*step)(void* context, const char* action, const char* cause_if_fatal);
    /* The machine has a GPU that this backend is meant to drive, usable or not. */
    void (*hardware)(void* context, const char* description);
} afp_report;

#ifdef __cplusplus
}
#endif

#endif
