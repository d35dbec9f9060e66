#include "api/handle_table.hpp"

#include <atomic>
#include <mutex>
#include <utility>

#include "common/fork_safe_mutex.hpp"
#include "common/spin_lock.hpp"

namespace anyfire::api {

/// A cache line or more each, so that threads do not slow one another.
struct alignas(64) Slot {
    SpinLock lock;
    uint32_t generation = 0;  // odd while a handle refers to it
    uint32_t number = 0;
    Slot* nextFree = nullptr;
    Reference reference;
};

namespace {

constexpr int fieldBits = 28;
constexpr uint32_t fieldMask = (uint32_t{1} << fieldBits) - 1;
// No user-space address has this top byte.
constexpr uint64_t tag = 0x5A;

constexpr uint32_t slotsPerBlock = 1024;
constexpr uint32_t maxBlocks = (fieldMask + 1) / slotsPerBlock;
// Threads take and return this many slots at a time.
constexpr int batch = 64;

struct FreeList {
    Slot* first = nullptr;
    int count = 0;

    void push(Slot* slot) {
        slot->nextFree = std::exchange(first, slot);
        ++count;
    }

    Slot* pop() {
        --count;
        return std::exchange(first, first->nextFree);
    }

    void moveTo(FreeList& other, int most) {
        for (; most > 0 && count > 0; --most) {
            other.push(pop());
        }
    }
};

// Nothing here has a destructor, and blocks are never freed: handles outlive static destruction.
std::atomic<Slot*> blocks[maxBlocks];
uint32_t blockCount = 0;
FreeList commonSlots;

ForkSafeMutex& commonLock() {
    static auto* const mutex = new ForkSafeMutex;
    return *mutex;
}

struct ThreadSlots : FreeList {
    int limit = 0;  // 0 before the thread's first use, and again once it is exiting
    bool isExiting = false;
};

thread_local ThreadSlots threadSlots;

void returnSlots(FreeList& own, int count) {
    const std::lock_guard lock(commonLock());
    own.moveTo(commonSlots, count);
}

struct ReturnAtExit {
    ~ReturnAtExit() {
        threadSlots.limit = 0;
        threadSlots.isExiting = true;
        returnSlots(threadSlots, threadSlots.count);
    }
};

void enrol(ThreadSlots& own) {
    if (own.limit == 0 && !own.isExiting) {
        thread_local const ReturnAtExit returnAtExit;
        own.limit = 2 * batch;
    }
}

void addBlock() {
    if (blockCount == maxBlocks) {
        fail(AF_ERR_NO_MEM, "too many arrays: 2^28 handles are live");
    }
    Slot* block = new Slot[slotsPerBlock];
    for (uint32_t place = 0; place < slotsPerBlock; ++place) {
        block[place].number = blockCount * slotsPerBlock + place;
        commonSlots.push(&block[place]);
    }
    blocks[blockCount++].store(block, std::memory_order_release);
}

Slot* takeSlot() {
    ThreadSlots& own = threadSlots;
    if (own.count == 0) [[unlikely]] {
        enrol(own);
        const std::lock_guard lock(commonLock());
        if (commonSlots.count == 0) {
            addBlock();
        }
        commonSlots.moveTo(own, own.isExiting ? 1 : batch);
    }
    return own.pop();
}

void recycle(Slot* slot) {
    ThreadSlots& own = threadSlots;
    own.push(slot);
    if (own.count > own.limit) [[unlikely]] {
        enrol(own);
        returnSlots(own, own.count - own.limit / 2);
    }
}

[[noreturn]] void refuse(af_array handle, std::string_view name, bool wasReleased) {
    if (handle == nullptr) {
        badArgument(AF_ERR_ARG, name, "a null handle", "an array");
    }
    if (wasReleased) {
        badArgument(AF_ERR_INVALID_ARRAY, name, "a handle that was released", "a live array");
    }
    badArgument(AF_ERR_INVALID_ARRAY, name, text("{}, which this library did not make", handle),
                "an array");
}

uint32_t generationOf(af_array handle) {
    return (reinterpret_cast<uint64_t>(handle) >> fieldBits) & fieldMask;
}

/// Null for a handle that this library did not make.
Slot* slotOf(af_array handle) {
    const auto bits = reinterpret_cast<uint64_t>(handle);
    const uint32_t number = bits & fieldMask;
    Slot* block = blocks[number / slotsPerBlock].load(std::memory_order_acquire);
    if (bits >> (2 * fieldBits) != tag || block == nullptr || generationOf(handle) % 2 == 0) {
        return nullptr;
    }
    return &block[number % slotsPerBlock];
}

Slot* lockSlot(af_array handle, std::string_view name) {
    Slot* slot = slotOf(handle);
    if (slot == nullptr) {
        refuse(handle, name, false);
    }
    slot->lock.lock();
    if (slot->generation != generationOf(handle)) {
        slot->lock.unlock();
        refuse(handle, name, true);
    }
    return slot;
}

uint32_t advance(Slot& slot) { return slot.generation = (slot.generation + 1) & fieldMask; }

}  // namespace

af_array createHandle(Reference reference) {
    Slot* slot = takeSlot();
    const std::lock_guard lock(slot->lock);
    slot->reference = std::move(reference);
    const uint64_t generation = advance(*slot);
    return reinterpret_cast<af_array>(tag << (2 * fieldBits) | generation << fieldBits |
                                      slot->number);
}

void releaseHandle(af_array handle, std::string_view name) {
    Slot* slot = lockSlot(handle, name);
    advance(*slot);
    slot->lock.unlock();
    // Outside the lock, since freeing a buffer may call a user's memory manager.
    slot->reference = {};
    recycle(slot);
}

void ifLive(af_array handle, const std::function<void(Reference&)>& use) {
    if (Slot* slot = slotOf(handle)) {
        const std::lock_guard lock(slot->lock);
        if (slot->generation == generationOf(handle)) {
            use(slot->reference);
        }
    }
}

OpenHandle::OpenHandle(af_array handle, std::string_view name)
    : slot_(lockSlot(handle, name)), reference_(&slot_->reference) {}

OpenHandle::~OpenHandle() { slot_->lock.unlock(); }

}  // namespace anyfire::api
