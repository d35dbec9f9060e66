/* The plugin ABI: one exported function returns one table, which only ever grows at its end.
 *
 * No C++ type or exception crosses it. Every function may be called from any thread, at once with
 * any other. A function that fails returns its code, and last_error() then has the words for it.
 *
 * A GPU has one in-order queue, and calls return before the work ends; so a buffer may be reused or
 * released as soon as the call that names it returns. A CPU device works on the caller's thread. */
#ifndef ANYFIRE_PLUGIN_H
#define ANYFIRE_PLUGIN_H

#include <anyfire/plugin/base.h>
#include <anyfire/plugin/program.h>
#include <anyfire/plugin/status.h>

#ifdef __cplusplus
extern "C" {
#endif

#define AFP_ABI_VERSION 1
#define AFP_ENTRY_NAME "anyfire_plugin"

/* A program made ready for one device. */
typedef struct afp_prepared afp_prepared;

/* A point in a device's queue. */
typedef struct afp_event afp_event;

/* Matrix products, factorisations, transforms, convolution: see anyfire/plugin/math.h. */
typedef struct afp_math afp_math;

/* Sorts each of `columns` dense runs of `length` keys. The sort is stable in both directions, and
 * NaN ranks above +Inf. Outputs never overlap inputs. */
typedef struct afp_sort {
    afp_type key_type; /* any real type */
    int32_t descending;
    int64_t length;
    int64_t columns;
    afp_pointer keys;
    afp_pointer sorted_keys;
    /* Optional (null memory): receives each sorted key's u32 position in its column. */
    afp_pointer positions;
} afp_sort;

typedef enum afp_native_kind {
    AFP_NATIVE_DEVICE,  /* the CUDA ordinal, or the cl_device_id */
    AFP_NATIVE_CONTEXT, /* CUcontext or cl_context */
    AFP_NATIVE_QUEUE    /* CUstream or cl_command_queue */
} afp_native_kind;

/* One argument of a user's kernel: `memory`, or else `size` bytes at `value`. */
typedef struct afp_source_argument {
    afp_memory memory;
    const void* value;
    size_t size;
} afp_source_argument;

/* A kernel in the device's own language, which the plugin compiles and caches. */
typedef struct afp_source_launch {
    const char* source;
    const char* entry;
    uint32_t groups[3];
    uint32_t group_size[3];
    const afp_source_argument* arguments;
    uint32_t argument_count;
} afp_source_launch;

typedef struct afp_plugin {
    uint32_t size; /* sizeof(afp_plugin) as the plugin was built; later slots count as null */
    uint32_t abi_version;
    const char* name;

    /* ---- Required ---- */

    /* The words for this thread's last failure; valid until its next call. */
    const char* (*last_error)(void);
    /* Looks at the machine and tells `report` what it found. Fails if the backend is unusable. It
     * may be called again, to look afresh; devices that are open stay valid. */
    afp_result (*open)(const afp_open_request* request, const afp_report* report);
    /* Opens the index-th device that open() reported. Devices last until the process ends. On
     * failure the cause goes to `report`. */
    afp_result (*open_device)(uint32_t index, const afp_host* host, const afp_report* report,
                              afp_device** device);

    /* Memory is aligned to at least 64 bytes. Fails with AFP_OUT_OF_MEMORY. */
    afp_result (*allocate)(afp_device* device, size_t bytes, afp_memory* memory);
    afp_result (*release)(afp_device* device, afp_memory memory);
    /* Offsets here are in bytes. Both host copies are done with the host memory when they return.
     */
    afp_result (*copy_to_device)(afp_device* device, afp_memory target, size_t offset,
                                 const void* source, size_t bytes);
    afp_result (*copy_to_host)(afp_device* device, void* target, afp_memory source, size_t offset,
                               size_t bytes);
    afp_result (*copy_on_device)(afp_device* device, afp_memory target, size_t target_offset,
                                 afp_memory source, size_t source_offset, size_t bytes);
    /* Blocks until the queue is empty. */
    afp_result (*synchronize)(afp_device* device);

    /* Keeps no pointer into `program`. The front prepares again for each new shape, so a program
     * that differs only in extents, strides and origins should find its kernel without compiling.
     */
    afp_result (*prepare)(afp_device* device, const afp_program* program, afp_prepared** prepared);
    afp_result (*launch)(afp_prepared* prepared, const afp_arguments* arguments);
    void (*discard)(afp_prepared* prepared);

    /* ---- Optional: null where the plugin has none ---- */

    /* Asked, before prepare(), about each program with afp_program.features set. A staged program
     * is best declined when its shape makes it slower than its stages run one by one. The front
     * splits a declined program, or runs it on the CPU plugin through host copies. */
    int32_t (*accepts)(afp_device* device, const afp_program* program);
    afp_result (*sort)(afp_device* device, const afp_sort* request);

    /* Without these four, the front synchronizes instead. */
    afp_result (*signal)(afp_device* device, afp_event** event);
    /* Makes the device's queue wait. The event may come from another device of this plugin. */
    afp_result (*queue_wait)(afp_device* device, afp_event* event);
    afp_result (*host_wait)(afp_event* event);
    void (*release_event)(afp_event* event);

    afp_result (*allocate_pinned)(afp_device* device, size_t bytes, void** host);
    afp_result (*release_pinned)(afp_device* device, void* host);
    afp_result (*native_handle)(afp_device* device, afp_native_kind kind, void** handle);
    afp_result (*launch_source)(afp_device* device, const afp_source_launch* request);
    const afp_math* math;

    /* Makes a queue of the program's own, such as a CUstream, wait for all that is queued. */
    afp_result (*hand_over)(afp_device* device, void* queue);
    /* As synchronize, but also waits for the program's own queues in the device's context. */
    afp_result (*synchronize_all)(afp_device* device);
    /* Adds a reference, which the program releases, to a native handle that counts them. */
    afp_result (*retain_native)(afp_device* device, afp_native_kind kind);
} afp_plugin;

__attribute__((visibility("default"))) const afp_plugin* anyfire_plugin(void);

#ifdef __cplusplus
}
#endif

#endif
