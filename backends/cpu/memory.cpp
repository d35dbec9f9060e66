#include "cpu/memory.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "cpu/workers.hpp"
#include "support/failure.hpp"
#include "system/text.hpp"

namespace anyfire::cpu {
namespace {

[[noreturn]] void failToAllocate(size_t bytes) {
    throw support::Failure(AFP_OUT_OF_MEMORY,
                           text("cannot allocate {} bytes of host memory", bytes));
}

}  // namespace

HostMemory allocateHost(size_t bytes) {
    constexpr size_t cacheLine = 64;
    constexpr size_t hugePage = size_t{2} << 20;
    const bool large = bytes >= 2 * hugePage;
    void* memory = nullptr;
    if (posix_memalign(&memory, large ? hugePage : cacheLine, std::max<size_t>(bytes, 1)) != 0) {
        failToAllocate(bytes);
    }
    if (large) {
        madvise(memory, bytes, MADV_HUGEPAGE);  // only advice, so a refusal is no failure
    }
    return HostMemory(static_cast<std::byte*>(memory));
}

void copyBytes(void* target, const void* source, size_t bytes) {
    const auto to = reinterpret_cast<uintptr_t>(target);
    const auto from = reinterpret_cast<uintptr_t>(source);
    constexpr size_t blockBytes = size_t{64} * 1024;
    if (bytes <= 4 * blockBytes || (to < from + bytes && from < to + bytes)) {
        if (bytes > 0) {
            std::memmove(target, source, bytes);
        }
        return;
    }
    const auto blocks = static_cast<int64_t>((bytes + blockBytes - 1) / blockBytes);
    const Tasks tasks(blocks, nanosecondsToCopy(static_cast<int64_t>(bytes)));
    tasks.forEachRange([&](size_t first, size_t end) {
        const size_t offset = first * blockBytes;
        std::memcpy(static_cast<std::byte*>(target) + offset,
                    static_cast<const std::byte*>(source) + offset,
                    std::min(end * blockBytes, bytes) - offset);
    });
}

Scratch::Scratch(const afp_device& device, size_t bytes) : host_(device.host) {
    if (bytes > 0) {
        memory_ = host_->borrow(host_->context, bytes);
        if (memory_ == nullptr) {
            failToAllocate(bytes);
        }
    }
}

Scratch::~Scratch() {
    if (memory_ != nullptr) {
        host_->give_back(host_->context, memory_);
    }
}

}  // namespace anyfire::cpu
