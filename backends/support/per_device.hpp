#pragma once

#include <anyfire/plugin/base.h>

#include <atomic>
#include <mutex>

namespace anyfire::support {

/// The device's one State, made as State(device) on first use and, like the device, never
/// destroyed. Later calls take no lock.
template <class State>
State& perDevice(afp_device* device) {
    struct Entry {
        afp_device* device;
        Entry* next;
        State state;
    };
    static std::atomic<Entry*> first = nullptr;
    static std::mutex making;

    const auto find = [&] {
        Entry* entry = first.load(std::memory_order_acquire);
        while (entry != nullptr && entry->device != device) {
            entry = entry->next;
        }
        return entry;
    };
    if (Entry* entry = find()) {
        return entry->state;
    }
    const std::lock_guard lock(making);
    if (find() == nullptr) {
        first.store(new Entry{device, first.load(), State(device)}, std::memory_order_release);
    }
    return find()->state;
}

}  // namespace anyfire::support
