/* What every part of the plugin ABI shares: results, element types, memory and the front's
 * services. */
#ifndef ANYFIRE_PLUGIN_BASE_H
#define ANYFIRE_PLUGIN_BASE_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum afp_result {
    AFP_OK,
    AFP_FAILED,
    AFP_OUT_OF_MEMORY,
    AFP_UNSUPPORTED, /* the plugin declines this request; nothing was changed */
    AFP_UNAVAILABLE, /* a driver or library could not be loaded */
    AFP_DEVICE_LOST  /* the device will do no more work in this process */
} afp_result;

/* The numbers are af_dtype's. */
typedef enum afp_type {
    AFP_F32,
    AFP_C32,
    AFP_F64,
    AFP_C64,
    AFP_B8,
    AFP_S32,
    AFP_U32,
    AFP_U8,
    AFP_S64,
    AFP_U64,
    AFP_S16,
    AFP_U16,
    AFP_F16,
    AFP_S8,
    AFP_TYPE_COUNT
} afp_type;

static inline size_t afp_size_of(afp_type type) {
    static const uint8_t sizes[AFP_TYPE_COUNT] = {4, 8, 8, 16, 1, 4, 4, 1, 8, 8, 2, 2, 2, 1};
    return sizes[type];
}

typedef struct afp_device afp_device;

/* The device's own handle, as af_get_device_ptr gives it to users: a host address, a CUdeviceptr or
 * a cl_mem. It may also be memory that the user allocated, aligned only to its elements. */
typedef void* afp_memory;

/* A place in device memory. The offset counts elements of the type that is read or written there.
 */
typedef struct afp_pointer {
    afp_memory memory;
    int64_t offset;
} afp_pointer;

/* What the front does for one open device. It lasts as long as the device. */
typedef struct afp_host {
    uint32_t size;
    void* context;
    /* Scratch memory from the device's pool; null when there is none. Give it back before the call
     * that borrowed it returns: the in-order queue keeps its later users behind that call's work.
     */
    afp_memory (*borrow)(void* context, size_t bytes);
    void (*give_back)(void* context, afp_memory memory);
    /* Where compiled kernels are kept; empty for nowhere. A program may change it at any time, so
     * ask at each look-up. The text stays valid. */
    const char* (*kernel_cache_directory)(void* context);
} afp_host;

#ifdef __cplusplus
}
#endif

#endif
