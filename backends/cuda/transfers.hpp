// Copies between host and device.
//
// The bus reads only pinned memory, and the driver stages other memory on one thread, at a fraction
// of the bus's speed. So we stage it ourselves, and on several threads when there is much of it.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

#include "cuda/context.hpp"

namespace anyfire::cuda {

/// Both copies are done with the host memory when they return.
class Transfers {
  public:
    /// A device that `readsPageable` memory itself may do so after the driver's call has returned.
    Transfers(const Queue& queue, bool readsPageable)
        : queue_(queue), readsPageable_(readsPageable) {}

    void toDevice(CUdeviceptr target, const void* source, size_t bytes);
    void toHost(void* target, CUdeviceptr source, size_t bytes);

  private:
    struct Stage {
        void* memory = nullptr;
        CUevent lastUse = nullptr;
    };
    using ChunkCopy = std::function<void(const Stage& stage, size_t offset, size_t bytes)>;

    void inChunks(size_t bytes, const ChunkCopy& copy);
    void copyChunk(const ChunkCopy& copy, size_t offset, size_t bytes);
    /// False where the system will pin no memory.
    bool canStage();
    bool addStage();
    Stage takeStage();
    void returnStage(const Stage& stage);

    Queue queue_;
    bool readsPageable_;
    std::mutex mutex_;
    std::condition_variable stageReturned_;
    std::deque<Stage> idleStages_;  // least recently used first
    size_t stageCount_ = 0;
};

}  // namespace anyfire::cuda
