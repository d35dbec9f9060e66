/* Points in a device's queue that can be waited for. */
#ifndef AF_EVENT_H
#define AF_EVENT_H

#include <af/defines.h>

typedef void* af_event;

AF_BEGIN_C

AFAPI af_err af_create_event(af_event* event);
AFAPI af_err af_delete_event(af_event event);
/* Places the event after the work that the active device has so far. */
AFAPI af_err af_mark_event(af_event event);
/* Makes the active device's later work wait for the event. */
AFAPI af_err af_enqueue_wait_event(af_event event);
/* Makes the calling thread wait for the event. */
AFAPI af_err af_block_event(af_event event);

AF_END_C

#ifdef __cplusplus
namespace af {

class AFAPI event {
  public:
    event();
    /* Takes ownership of the handle. */
    event(af_event handle);
    event(event&& other);
    event& operator=(event&& other);
    ~event();

    void mark();
    void enqueue();
    void block() const;
    af_event get() const;

  private:
    af_event handle_;
};

}  // namespace af
#endif

#endif
