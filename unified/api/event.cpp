// Waiting for a device's queue, or for a point in it.
#include <af/device.h>
#include <af/event.h>

#include "api/handles.hpp"
#include "api/registry.hpp"
#include "ops/primitives/primitives.hpp"
#include "runtime/selection.hpp"

using namespace anyfire;
using namespace anyfire::api;

namespace {

struct Mark {
    runtime::Device* device = nullptr;
    std::shared_ptr<afp_event> point;  // null if there is nothing to wait for
};

class Event {
  public:
    Mark mark() {
        const std::lock_guard lock(mutex_);
        return mark_;
    }

    void setMark(Mark mark) {
        const std::lock_guard lock(mutex_);
        std::swap(mark_, mark);
    }

  private:
    std::mutex mutex_;
    Mark mark_;
};

using Events = Registry<Event>;

Mark markQueue(runtime::Device& device) {
    const afp_plugin& plugin = device.plugin();
    if (plugin.signal == nullptr) {
        device.synchronize();
        return {};
    }
    afp_event* point = nullptr;
    device.check(plugin.signal(device.handle(), &point));
    return {&device, std::shared_ptr<afp_event>(point, plugin.release_event)};
}

void waitOnHost(const Mark& mark) {
    if (mark.point) {
        mark.device->check(mark.device->plugin().host_wait(mark.point.get()));
    }
}

}  // namespace

af_err af_sync(int device) {
    return guard(__func__, [&] {
        runtime::Device& target =
            device == -1 ? runtime::activeDevice() : runtime::deviceAt(device);
        ops::evaluatePending();
        target.synchronize();
    });
}

af_err af_create_event(af_event* event) {
    return guard(__func__, [&] {
        requireNotNull("event", event);
        *event = Events::add(std::make_shared<Event>());
    });
}

af_err af_delete_event(af_event event) {
    return guard(__func__, [&] {
        if (event != nullptr) {
            Events::remove(event, "event");
        }
    });
}

af_err af_mark_event(af_event event) {
    return guard(__func__, [&] {
        const std::shared_ptr<Event> marked = Events::find(event, "event");
        ops::evaluatePending();
        marked->setMark(markQueue(runtime::activeDevice()));
    });
}

af_err af_enqueue_wait_event(af_event event) {
    return guard(__func__, [&] {
        const Mark mark = Events::find(event, "event")->mark();
        runtime::Device& device = runtime::activeDevice();
        if (mark.point && mark.device->backend() == device.backend()) {
            device.check(device.plugin().queue_wait(device.handle(), mark.point.get()));
        } else {
            waitOnHost(mark);
        }
    });
}

af_err af_block_event(af_event event) {
    return guard(__func__, [&] { waitOnHost(Events::find(event, "event")->mark()); });
}
