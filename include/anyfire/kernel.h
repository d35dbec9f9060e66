/* Your own CUDA or OpenCL kernels on arrays. AnyFire compiles and caches them; no toolchain is
 * needed. */
#ifndef ANYFIRE_KERNEL_H
#define ANYFIRE_KERNEL_H

#include <af/defines.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ANYFIRE_MAX_KERNEL_ARGUMENTS 128

/* An array arrives as a pointer to its elements in dense column-major order; an empty one as null.
 */
enum {
    ANYFIRE_ARGUMENT_VALUE, /* `size` bytes at `value` */
    ANYFIRE_ARGUMENT_READ,  /* `array`, which the kernel must not change */
    ANYFIRE_ARGUMENT_WRITE  /* `array`, read or changed in place; its copies keep their values */
};

typedef struct anyfire_argument {
    int kind;
    af_array array;
    const void* value;
    size_t size;
} anyfire_argument;

/* Groups are CUDA's blocks and OpenCL's work-groups. An axis that is not used has 1 in both. */
typedef struct anyfire_grid {
    unsigned groups[3];
    unsigned group_size[3];
} anyfire_grid;

/* Queues the kernel `entry` on the active device, in order with all other work there. `source` is
 * in that device's language: CUDA C++ with an extern "C" entry, or OpenCL C 1.2. The CPU backend
 * gives AF_ERR_NOT_SUPPORTED.
 *
 * af_get_last_error holds only the start of a compiler's log. If `error` is not null it receives
 * the whole text, to be freed with af_free_host, or null on success. */
AFAPI af_err anyfire_launch(const char* source, const char* entry, const anyfire_grid* grid,
                            const anyfire_argument* arguments, unsigned count, char** error);

#ifdef __cplusplus
}
#endif

#endif
