#pragma once

#include <atomic>
#include <memory>
#include <unordered_map>

#include "common/error.hpp"
#include "common/fork_safe_mutex.hpp"

namespace anyfire::api {

/// A number that is no address, and that no other handle has had.
inline void* uniqueHandle() {
    static std::atomic<uint64_t> next = uint64_t{0x5B} << 56;
    return reinterpret_cast<void*>(next++);
}

/// The live handles to objects that are used rarely enough to share a lock.
template <class T>
class Registry {
  public:
    static void* add(std::shared_ptr<T> object) {
        void* handle = uniqueHandle();
        const std::lock_guard lock(instance().mutex_);
        instance().objects_.emplace(handle, std::move(object));
        return handle;
    }

    /// Null unless the handle is live.
    static std::shared_ptr<T> lookUp(void* handle) {
        const std::lock_guard lock(instance().mutex_);
        const auto found = instance().objects_.find(handle);
        return found != instance().objects_.end() ? found->second : nullptr;
    }

    static std::shared_ptr<T> find(void* handle, std::string_view name) {
        requireNotNull(name, handle);
        std::shared_ptr<T> object = lookUp(handle);
        if (!object) {
            badArgument(AF_ERR_ARG, name, "a released or unknown handle", "a live one");
        }
        return object;
    }

    /// Does nothing unless the handle is live.
    static void forget(void* handle) {
        // Held, so that it is destroyed outside the lock.
        const std::shared_ptr<T> object = lookUp(handle);
        const std::lock_guard lock(instance().mutex_);
        instance().objects_.erase(handle);
    }

    static void remove(void* handle, std::string_view name) {
        find(handle, name);
        forget(handle);
    }

  private:
    static Registry& instance() {
        // Never destroyed: handles are released during exit too.
        static auto* const registry = new Registry;
        return *registry;
    }

    ForkSafeMutex mutex_;
    std::unordered_map<void*, std::shared_ptr<T>> objects_;
};

}  // namespace anyfire::api
