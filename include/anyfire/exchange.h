/* Arrays to and from other backends, and other libraries. */
#ifndef ANYFIRE_EXCHANGE_H
#define ANYFIRE_EXCHANGE_H

#include <af/defines.h>

#ifdef __cplusplus
extern "C" {
#endif

struct DLManagedTensor; /* from dlpack/dlpack.h */

/* A copy of `in`, which may be of any backend, on the device that `choice` names as ANYFIRE_BACKEND
 * would: "cpu", "cuda:1". The active backend stays as it is. */
AFAPI af_err anyfire_copy_to(af_array* out, af_array in, const char* choice);

/* A tensor that shares the array's memory, and keeps it until the tensor's deleter is called.
 * Element (i, j) of one is element [i, j] of the other. From here on, each sees the other's writes.
 *
 * On CUDA, `stream` is the consumer's, and waits for the work queued so far; null is the default
 * stream, and ANYFIRE_NO_STREAM makes nothing wait. Other backends ignore it, and finish the work.
 */
AFAPI af_err anyfire_to_dlpack(struct DLManagedTensor** out, af_array in, void* stream);

#define ANYFIRE_NO_STREAM ((void*)-1)

/* An array that shares the tensor's memory, on the tensor's own backend and device. On success it
 * owns the tensor, and calls its deleter once the array and the work on it are gone.
 *
 * On CUDA the producer must have made afcu_get_stream's stream wait for its work, which is what
 * passing that stream to Python's __dlpack__ does. */
AFAPI af_err anyfire_from_dlpack(af_array* out, struct DLManagedTensor* tensor);

#ifdef __cplusplus
}
#endif

#endif
