#include "runtime/buffer.hpp"

#include "runtime/memory_manager.hpp"

namespace anyfire::runtime {

Buffer::Buffer(Device& device, size_t bytes, size_t elementSize)
    : device_(device),
      owner_(allocatorOf(device)),
      allocation_(owner_.acquire(bytes, elementSize)) {}

Buffer::Buffer(Device& device, const Allocation& allocation)
    : device_(device), owner_(allocatorOf(device)), allocation_(allocation) {}

Buffer::~Buffer() {
    // A user's manager keeps track of locks by itself.
    const bool staysWithUser = isForeign() && isLocked() && &owner_ == &device_.pool();
    if (!staysWithUser) {
        owner_.release(allocation_);
    }
}

}  // namespace anyfire::runtime
