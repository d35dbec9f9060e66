#include "gpu/kernel_cache.hpp"

#include <algorithm>
#include <chrono>

#include "gpu/disk_cache.hpp"
#include "support/failure.hpp"
#include "support/library_calls.hpp"
#include "system/trace.hpp"

namespace anyfire::gpu {

std::shared_ptr<Kernel> KernelCache::get(const Digest& key, const char* entry,
                                         const std::function<std::string()>& writeSource) {
    const std::shared_ptr<Slot> slot = slotFor(key);
    const std::lock_guard lock(slot->building);
    if (!slot->kernel) {
        slot->kernel = build(writeSource(), entry);
    }
    return slot->kernel;
}

std::shared_ptr<KernelCache::Slot> KernelCache::slotFor(const Digest& key) {
    std::shared_ptr<Slot> evicted;  // Unloading may wait for the device, so it follows the unlock.
    const std::lock_guard lock(mutex_);
    auto found = slots_.find(key);
    if (found == slots_.end()) {
        if (slots_.size() == capacity) {
            const auto oldest = std::min_element(
                slots_.begin(), slots_.end(), [](const auto& left, const auto& right) {
                    return left.second->lastUse < right.second->lastUse;
                });
            evicted = std::move(oldest->second);
            slots_.erase(oldest);
        }
        found = slots_.emplace(key, std::make_shared<Slot>()).first;
    }
    found->second->lastUse = ++uses_;
    return found->second;
}

std::unique_ptr<Kernel> KernelCache::build(const std::string& source, const char* entry) {
    static support::VendorCall::Count calls = 0;
    const support::VendorCall call(calls);
    const afp_host& host = device_.host();
    const bool hasFolder = host.kernel_cache_directory != nullptr;
    const DiskCache disk(hasFolder ? host.kernel_cache_directory(host.context) : "");
    const std::string key = device_.traits().compiler + '\0' + source;
    if (const auto binary = disk.find(key)) {
        try {
            auto kernel = device_.load(*binary, entry);
            trace(Topic::Compile, "{}: loaded from the disk cache", entry);
            return kernel;
        } catch (const support::Failure& failure) {
            trace(Topic::Compile, "{}: the cached binary was refused: {}", entry, failure.what());
        }
    }
    const auto start = std::chrono::steady_clock::now();
    const std::string binary = device_.compile(source);
    auto kernel = device_.load(binary, entry);
    const std::chrono::duration<double, std::milli> spent =
        std::chrono::steady_clock::now() - start;
    trace(Topic::Compile, "{}: compiled {} bytes of source in {:.1f} ms", entry, source.size(),
          spent.count());
    disk.store(key, binary);
    return kernel;
}

}  // namespace anyfire::gpu
