// Memory whose pointer crosses the API, in either direction.
#pragma once

#include "runtime/buffer.hpp"

namespace anyfire::runtime {

/// Notes that the user has seen the buffer's pointer, and so may hand it back.
void noteShown(const BufferPtr& buffer);

/// A buffer over the user's pointer. Unless that is one of ours, it is freed with the buffer.
BufferPtr adopt(Device& device, afp_memory memory, size_t bytes);

/// Exposes the buffer, which no lazy array may be reading, and keeps its memory until unlock().
void lock(const BufferPtr& buffer);
void unlock(const BufferPtr& buffer);
bool isLocked(const Buffer& buffer);

/// Null for 0 bytes. Freeing null does nothing, and freeing any other unknown pointer fails.
afp_memory allocateForUser(Device& device, size_t bytes);
void freeForUser(afp_memory memory);
void* allocatePinned(Device& device, size_t bytes);
void freePinned(void* memory);

}  // namespace anyfire::runtime
