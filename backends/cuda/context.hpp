#pragma once

#include <anyfire/plugin/base.h>
#include <cuda.h>

namespace anyfire::cuda {

/// Makes a device's primary context current, and afterwards puts back any other that the host
/// program had.
class ContextScope {
  public:
    explicit ContextScope(CUcontext context);
    explicit ContextScope(afp_device* device);
    ~ContextScope();
    ContextScope(const ContextScope&) = delete;
    ContextScope& operator=(const ContextScope&) = delete;

  private:
    CUcontext displaced_ = nullptr;
};

/// A device's one stream, and the context that it belongs to. Both last as long as the process.
struct Queue {
    CUcontext context = nullptr;
    CUstream stream = nullptr;
};

inline CUdeviceptr addressOf(afp_memory memory, size_t offset = 0) {
    return reinterpret_cast<CUdeviceptr>(memory) + offset;
}

}  // namespace anyfire::cuda
