/* Choosing a backend. anyfire.h says why one is unavailable. */
#ifndef AF_BACKEND_H
#define AF_BACKEND_H

#include <af/defines.h>

AF_BEGIN_C

/* For the calling thread. A failure leaves the choice as it was, and the error says why. */
AFAPI af_err af_set_backend(af_backend backend);
AFAPI af_err af_get_active_backend(af_backend* backend);

AFAPI af_err af_get_backend_count(unsigned* count);
/* The usable backends' ids, ORed together. */
AFAPI af_err af_get_available_backends(int* backends);

/* Where an array lives. These work under any active backend. */
AFAPI af_err af_get_backend_id(af_backend* backend, af_array in);
AFAPI af_err af_get_device_id(int* device, af_array in);

AF_END_C

#ifdef __cplusplus
namespace af {

AFAPI void setBackend(Backend backend);
AFAPI Backend getActiveBackend();
AFAPI unsigned getBackendCount();
AFAPI int getAvailableBackends();
AFAPI Backend getBackendId(const array& in);
AFAPI int getDeviceId(const array& in);

}  // namespace af
#endif

#endif
