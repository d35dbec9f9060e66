#include "runtime/user_memory.hpp"

#include <utility>

#include "common/error.hpp"
#include "runtime/memory_manager.hpp"
#include "runtime/selection.hpp"

namespace anyfire::runtime {
namespace {

struct Shown {
    std::weak_ptr<Buffer> buffer;
    BufferPtr kept;  // a pool's buffer, while it is locked
};

/// Memory that was allocated for the user without a Buffer.
struct Loan {
    Device* device = nullptr;
    MemoryKind kind = MemoryKind::device;
    std::shared_ptr<MemoryManager> manager;
};

struct Ledger {
    ForkSafeMutex mutex;
    std::unordered_map<afp_memory, Shown> shown;
    size_t sweepAt = 0;
    std::unordered_map<void*, Loan> loans;
};

Ledger& ledger() {
    static auto* const book = new Ledger;
    return *book;
}

/// Gives back what was kept before, so that it is freed outside the lock.
BufferPtr record(const BufferPtr& buffer, bool keep) {
    constexpr size_t fewEntries = 64;
    Ledger& book = ledger();
    const std::lock_guard guard(book.mutex);
    if (book.shown.size() >= book.sweepAt) {
        std::erase_if(book.shown, [](const auto& entry) { return entry.second.buffer.expired(); });
        book.sweepAt = 2 * book.shown.size() + fewEntries;
    }
    Shown& entry = book.shown[buffer->memory()];
    entry.buffer = buffer;
    return std::exchange(entry.kept, keep ? buffer : nullptr);
}

bool mustKeep(const Buffer& buffer) {
    return buffer.isLocked() && !buffer.isForeign() && &buffer.owner() == &buffer.device().pool();
}

BufferPtr findShown(afp_memory memory) {
    Ledger& book = ledger();
    const std::lock_guard guard(book.mutex);
    const auto found = book.shown.find(memory);
    return found != book.shown.end() ? found->second.buffer.lock() : nullptr;
}

void* lend(Device& device, MemoryKind kind, size_t bytes) {
    const Loan loan{&device, kind, managerOf(device.backend(), kind)};
    void* memory =
        loan.manager ? loan.manager->allocate(bytes, 1, true) : allocateNative(device, kind, bytes);
    const std::lock_guard guard(ledger().mutex);
    ledger().loans[memory] = loan;
    return memory;
}

bool takeBack(MemoryKind kind, void* memory) {
    Ledger& book = ledger();
    std::unique_lock guard(book.mutex);
    const auto found = book.loans.find(memory);
    if (found == book.loans.end() || found->second.kind != kind) {
        return false;
    }
    const Loan loan = std::move(found->second);
    book.loans.erase(found);
    guard.unlock();
    if (loan.manager) {
        const DeviceScope scope(*loan.device);
        loan.manager->call("unlock", loan.manager->callbacks.unlock, memory, 1);
    } else {
        freeNative(*loan.device, kind, memory);
    }
    return true;
}

void setLock(const BufferPtr& buffer, bool locked) {
    if (const MemoryManager* manager = managerBehind(buffer->owner())) {
        const DeviceScope scope(buffer->device());
        const ManagerCallbacks& callbacks = manager->callbacks;
        manager->call(locked ? "user_lock" : "user_unlock",
                      locked ? callbacks.user_lock : callbacks.user_unlock, buffer->memory());
    }
    buffer->setLocked(locked);
    buffer->setExposed(locked);
    record(buffer, mustKeep(*buffer));
}

[[noreturn]] void refuseUnknown(void* memory, std::string_view wanted) {
    badArgument(AF_ERR_ARG, "ptr", text("{}, which is unknown or already freed", memory), wanted);
}

}  // namespace

void noteShown(const BufferPtr& buffer) { record(buffer, mustKeep(*buffer)); }

BufferPtr adopt(Device& device, afp_memory memory, size_t bytes) {
    BufferPtr buffer = findShown(memory);
    if (!buffer) {
        buffer = std::make_shared<Buffer>(device, Allocation{memory, bytes, true});
        buffer->setExposed(true);
        noteShown(buffer);
    } else if (buffer->device().backend() != device.backend()) {
        badArgument(AF_ERR_ARR_BKND_MISMATCH, "data", "another backend's memory",
                    "the active one's");
    } else if (!buffer->isForeign() && bytes > buffer->bytes()) {
        badArgument(AF_ERR_SIZE, "dims", text("{} bytes", bytes),
                    text("at most the {} that were allocated", buffer->bytes()));
    }
    return buffer;
}

void lock(const BufferPtr& buffer) { setLock(buffer, true); }
void unlock(const BufferPtr& buffer) { setLock(buffer, false); }

bool isLocked(const Buffer& buffer) {
    int locked = buffer.isLocked() ? 1 : 0;
    if (const MemoryManager* manager = managerBehind(buffer.owner())) {
        const DeviceScope scope(buffer.device());
        manager->call("is_user_locked", manager->callbacks.is_user_locked, &locked,
                      buffer.memory());
    }
    return locked != 0;
}

afp_memory allocateForUser(Device& device, size_t bytes) {
    if (bytes == 0) {
        return nullptr;
    }
    if (managerOf(device.backend())) {
        return lend(device, MemoryKind::device, bytes);
    }
    const auto buffer = std::make_shared<Buffer>(device, bytes);
    lock(buffer);
    return buffer->memory();
}

void freeForUser(afp_memory memory) {
    if (memory == nullptr || takeBack(MemoryKind::device, memory)) {
        return;
    }
    if (const BufferPtr buffer = findShown(memory)) {
        unlock(buffer);
    } else if (const auto manager = managerOf(activeDevice().backend())) {
        manager->call("unlock", manager->callbacks.unlock, memory, 1);
    } else {
        refuseUnknown(memory, "memory from af_alloc_device or a locked array");
    }
}

void* allocatePinned(Device& device, size_t bytes) {
    return bytes == 0 ? nullptr : lend(device, MemoryKind::pinned, bytes);
}

void freePinned(void* memory) {
    if (memory != nullptr && !takeBack(MemoryKind::pinned, memory)) {
        refuseUnknown(memory, "memory from af_alloc_pinned");
    }
}

}  // namespace anyfire::runtime
