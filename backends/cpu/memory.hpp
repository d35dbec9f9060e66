#pragma once

#include <anyfire/plugin/base.h>

#include <cstddef>
#include <cstdlib>
#include <memory>

struct afp_device {
    const afp_host* host;
};

namespace anyfire::cpu {

struct FreeHost {
    void operator()(void* memory) const { std::free(memory); }
};

using HostMemory = std::unique_ptr<std::byte, FreeHost>;

/// Aligned to a cache line, and on huge pages if it is large. Fails with AFP_OUT_OF_MEMORY.
HostMemory allocateHost(size_t bytes);

/// memmove, on as many threads as it is worth.
void copyBytes(void* target, const void* source, size_t bytes);

/// Memory from the front's pool, whose pages are likely to be mapped already.
class Scratch {
  public:
    Scratch(const afp_device& device, size_t bytes);
    Scratch(const Scratch&) = delete;
    ~Scratch();

    template <class T>
    T* as() const {
        return static_cast<T*>(memory_);
    }

  private:
    const afp_host* host_;
    void* memory_ = nullptr;
};

}  // namespace anyfire::cpu
