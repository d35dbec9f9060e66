/* Replacing the memory pool with an allocator of your own. */
#ifndef AF_MEMORY_H
#define AF_MEMORY_H

#include <af/defines.h>
#include <af/event.h>
#include <stddef.h>

typedef void* af_memory_manager;

AF_BEGIN_C

/* Create a manager, set its callbacks, then install it. Unset it before releasing it. */
AFAPI af_err af_create_memory_manager(af_memory_manager* out);
AFAPI af_err af_release_memory_manager(af_memory_manager manager);
AFAPI af_err af_set_memory_manager(af_memory_manager manager);
AFAPI af_err af_unset_memory_manager(void);
AFAPI af_err af_set_memory_manager_pinned(af_memory_manager manager);
AFAPI af_err af_unset_memory_manager_pinned(void);

/* The callbacks. Each has a type and a setter. */

/* The manager is installed, or removed. */
typedef af_err (*af_memory_manager_initialize_fn)(af_memory_manager manager);
AFAPI af_err af_memory_manager_set_initialize_fn(af_memory_manager manager,
                                                 af_memory_manager_initialize_fn fn);

typedef af_err (*af_memory_manager_shutdown_fn)(af_memory_manager manager);
AFAPI af_err af_memory_manager_set_shutdown_fn(af_memory_manager manager,
                                               af_memory_manager_shutdown_fn fn);

/* A device comes under the manager, or leaves it. */
typedef void (*af_memory_manager_add_memory_management_fn)(af_memory_manager manager, int device);
AFAPI af_err af_memory_manager_set_add_memory_management_fn(
    af_memory_manager manager, af_memory_manager_add_memory_management_fn fn);

typedef void (*af_memory_manager_remove_memory_management_fn)(af_memory_manager manager,
                                                              int device);
AFAPI af_err af_memory_manager_set_remove_memory_management_fn(
    af_memory_manager manager, af_memory_manager_remove_memory_management_fn fn);

/* Provide a buffer; `user_lock` says that the user asked for it, and not an array. */
typedef af_err (*af_memory_manager_alloc_fn)(af_memory_manager manager, void** ptr, int user_lock,
                                             unsigned ndims, dim_t* dims, unsigned element_size);
AFAPI af_err af_memory_manager_set_alloc_fn(af_memory_manager manager,
                                            af_memory_manager_alloc_fn fn);

/* The library, or with `user_unlock` the user, is done with a buffer. */
typedef af_err (*af_memory_manager_unlock_fn)(af_memory_manager manager, void* ptr,
                                              int user_unlock);
AFAPI af_err af_memory_manager_set_unlock_fn(af_memory_manager manager,
                                             af_memory_manager_unlock_fn fn);

/* Report a buffer's size. */
typedef af_err (*af_memory_manager_allocated_fn)(af_memory_manager manager, size_t* bytes,
                                                 void* ptr);
AFAPI af_err af_memory_manager_set_allocated_fn(af_memory_manager manager,
                                                af_memory_manager_allocated_fn fn);

/* The user's lock, which keeps a buffer from reuse. */
typedef af_err (*af_memory_manager_user_lock_fn)(af_memory_manager manager, void* ptr);
AFAPI af_err af_memory_manager_set_user_lock_fn(af_memory_manager manager,
                                                af_memory_manager_user_lock_fn fn);

typedef af_err (*af_memory_manager_user_unlock_fn)(af_memory_manager manager, void* ptr);
AFAPI af_err af_memory_manager_set_user_unlock_fn(af_memory_manager manager,
                                                  af_memory_manager_user_unlock_fn fn);

typedef af_err (*af_memory_manager_is_user_locked_fn)(af_memory_manager manager, int* locked,
                                                      void* ptr);
AFAPI af_err af_memory_manager_set_is_user_locked_fn(af_memory_manager manager,
                                                     af_memory_manager_is_user_locked_fn fn);

/* Free what is idle. */
typedef af_err (*af_memory_manager_signal_memory_cleanup_fn)(af_memory_manager manager);
AFAPI af_err af_memory_manager_set_signal_memory_cleanup_fn(
    af_memory_manager manager, af_memory_manager_signal_memory_cleanup_fn fn);

/* Report how full memory is, from 0 to 1. */
typedef af_err (*af_memory_manager_get_memory_pressure_fn)(af_memory_manager manager,
                                                           float* pressure);
AFAPI af_err af_memory_manager_set_get_memory_pressure_fn(
    af_memory_manager manager, af_memory_manager_get_memory_pressure_fn fn);

/* Say whether a lazy expression that holds `bytes` should be evaluated. */
typedef af_err (*af_memory_manager_jit_tree_exceeds_memory_pressure_fn)(af_memory_manager manager,
                                                                        int* exceeds, size_t bytes);
AFAPI af_err af_memory_manager_set_jit_tree_exceeds_memory_pressure_fn(
    af_memory_manager manager, af_memory_manager_jit_tree_exceeds_memory_pressure_fn fn);

typedef af_err (*af_memory_manager_print_info_fn)(af_memory_manager manager, char* msg, int device);
AFAPI af_err af_memory_manager_set_print_info_fn(af_memory_manager manager,
                                                 af_memory_manager_print_info_fn fn);

/* What callbacks may call. The payload is a pointer of your own. */
AFAPI af_err af_memory_manager_set_payload(af_memory_manager manager, void* payload);
AFAPI af_err af_memory_manager_get_payload(af_memory_manager manager, void** payload);
AFAPI af_err af_memory_manager_native_alloc(af_memory_manager manager, void** ptr, size_t bytes);
AFAPI af_err af_memory_manager_native_free(af_memory_manager manager, void* ptr);
AFAPI af_err af_memory_manager_get_active_device_id(af_memory_manager manager, int* device);
AFAPI af_err af_memory_manager_get_max_memory_size(af_memory_manager manager, size_t* bytes,
                                                   int device);
AFAPI af_err af_memory_manager_set_memory_pressure_threshold(af_memory_manager manager,
                                                             float value);
AFAPI af_err af_memory_manager_get_memory_pressure_threshold(af_memory_manager manager,
                                                             float* value);

AF_END_C

#endif
