#include "cuda/transfers.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <future>
#include <vector>

#include "cuda/driver.hpp"

namespace anyfire::cuda {
namespace {

constexpr size_t chunkBytes = size_t{2} << 20;
constexpr size_t maxStages = 16;
constexpr size_t maxThreads = 8;
/// A thread pays for its own start after about this much.
constexpr size_t bytesPerThread = 2 * chunkBytes;
/// Up to this size the driver puts pageable data into the command itself.
constexpr size_t inlineBytes = size_t{64} << 10;

/// The call for one attribute would fail on pageable memory, which compute-sanitizer reports.
bool isPageable(const void* host) {
    CUpointer_attribute attribute = CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    unsigned type = 0;
    void* answer = &type;
    const CUresult result = driver().cuPointerGetAttributes(1, &attribute, &answer,
                                                            reinterpret_cast<CUdeviceptr>(host));
    return result != CUDA_SUCCESS || type == 0;
}

size_t threadsFor(size_t bytes) {
    static const size_t limit =
        std::clamp<size_t>(std::thread::hardware_concurrency(), 1, maxThreads);
    return std::clamp<size_t>(bytes / bytesPerThread, 1, limit);
}

}  // namespace

void Transfers::toDevice(CUdeviceptr target, const void* source, size_t bytes) {
    const ContextScope scope(queue_.context);
    const bool pageable = isPageable(source);
    const bool isInline = pageable && bytes <= inlineBytes && !readsPageable_;
    if (!pageable || isInline || !canStage()) {
        check(driver().cuMemcpyHtoDAsync(target, source, bytes, queue_.stream),
              "cuMemcpyHtoDAsync");
        if (!isInline) {
            check(driver().cuStreamSynchronize(queue_.stream), "cuStreamSynchronize");
        }
        return;
    }
    inChunks(bytes, [&](const Stage& stage, size_t offset, size_t length) {
        std::memcpy(stage.memory, static_cast<const char*>(source) + offset, length);
        check(driver().cuMemcpyHtoDAsync(target + offset, stage.memory, length, queue_.stream),
              "cuMemcpyHtoDAsync");
        check(driver().cuEventRecord(stage.lastUse, queue_.stream), "cuEventRecord");
    });
}

void Transfers::toHost(void* target, CUdeviceptr source, size_t bytes) {
    const ContextScope scope(queue_.context);
    if (bytes <= inlineBytes || !isPageable(target) || !canStage()) {
        check(driver().cuMemcpyDtoHAsync(target, source, bytes, queue_.stream),
              "cuMemcpyDtoHAsync");
        check(driver().cuStreamSynchronize(queue_.stream), "cuStreamSynchronize");
        return;
    }
    inChunks(bytes, [&](const Stage& stage, size_t offset, size_t length) {
        check(driver().cuMemcpyDtoHAsync(stage.memory, source + offset, length, queue_.stream),
              "cuMemcpyDtoHAsync");
        check(driver().cuEventRecord(stage.lastUse, queue_.stream), "cuEventRecord");
        check(driver().cuEventSynchronize(stage.lastUse), "cuEventSynchronize");
        std::memcpy(static_cast<char*>(target) + offset, stage.memory, length);
    });
}

void Transfers::inChunks(size_t bytes, const ChunkCopy& copy) {
    std::atomic<size_t> next{0};
    const auto work = [&] {
        const ContextScope scope(queue_.context);
        for (size_t offset = next.fetch_add(chunkBytes); offset < bytes;
             offset = next.fetch_add(chunkBytes)) {
            copyChunk(copy, offset, std::min(chunkBytes, bytes - offset));
        }
    };
    // Deferred is what std::async falls back to when no thread can be started.
    std::vector<std::future<void>> others;
    for (size_t started = 1; started < threadsFor(bytes); ++started) {
        others.push_back(std::async(std::launch::async | std::launch::deferred, work));
    }
    work();
    for (std::future<void>& other : others) {
        other.get();
    }
}

void Transfers::copyChunk(const ChunkCopy& copy, size_t offset, size_t bytes) {
    const Stage stage = takeStage();
    try {
        check(driver().cuEventSynchronize(stage.lastUse), "cuEventSynchronize");
        copy(stage, offset, bytes);
    } catch (...) {
        returnStage(stage);
        throw;
    }
    returnStage(stage);
}

bool Transfers::canStage() {
    const std::lock_guard lock(mutex_);
    return stageCount_ != 0 || addStage();
}

bool Transfers::addStage() {
    Stage stage;
    if (driver().cuMemHostAlloc(&stage.memory, chunkBytes, 0) != CUDA_SUCCESS) {
        return false;
    }
    if (driver().cuEventCreate(&stage.lastUse, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS) {
        driver().cuMemFreeHost(stage.memory);
        return false;
    }
    idleStages_.push_front(stage);
    ++stageCount_;
    return true;
}

Transfers::Stage Transfers::takeStage() {
    std::unique_lock lock(mutex_);
    const bool oneIsReady =
        !idleStages_.empty() && driver().cuEventQuery(idleStages_.front().lastUse) == CUDA_SUCCESS;
    if (!oneIsReady && stageCount_ < maxStages) {
        addStage();
    }
    stageReturned_.wait(lock, [this] { return !idleStages_.empty(); });
    const Stage stage = idleStages_.front();
    idleStages_.pop_front();
    return stage;
}

void Transfers::returnStage(const Stage& stage) {
    const std::lock_guard lock(mutex_);
    idleStages_.push_back(stage);
    stageReturned_.notify_one();
}

}  // namespace anyfire::cuda
