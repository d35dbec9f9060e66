// What the kernels need from a driver. The CUDA and OpenCL plugins each implement it.
// Every function may be called from any thread, and throws support::Failure.
#pragma once

#include <anyfire/plugin.h>

#include <algorithm>
#include <array>
#include <memory>
#include <span>
#include <string>

namespace anyfire::gpu {

enum class Dialect { Cuda, OpenCl };

struct Traits {
    Dialect dialect = Dialect::Cuda;
    /// Everything besides the source that decides a binary: compiler, version, target and options.
    std::string compiler;
    /// CUDA: the compute capability that kernels are compiled for, as in 90. OpenCL: 0.
    uint32_t architecture = 0;
    uint32_t computeUnits = 1;
    /// Along the first dimension.
    uint32_t maxGroupSize = 256;
    /// Only ever lowered, for a kernel whose clusters the device turns out not to hold.
    uint32_t maxClusterSize = 16;
    /// For one group. CUDA: the most that a kernel can opt in to.
    size_t localMemoryBytes = 32768;
    size_t parameterBytes = 1024;
    bool isCpu = false;
    /// OpenCL: cl_khr_int64_base_atomics.
    bool hasLongAtomics = true;
};

/// `size` bytes at `value`; or, where `value` is null, `memory`, which may itself be null.
using Argument = afp_source_argument;

struct Grid {
    std::array<uint32_t, 3> groups = {1, 1, 1};
    std::array<uint32_t, 3> groupSize = {1, 1, 1};
    /// CUDA only: dynamic shared memory, up to Traits::localMemoryBytes.
    uint32_t sharedBytes = 0;
    /// Architecture 90 and later only: the kernel itself waits for the one before it, so it is
    /// launched with CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION.
    bool startsEarly = false;
};

/// Kernels read whole aligned packs of up to 16 bytes, even at an array's end.
constexpr size_t inWholePacks(size_t bytes) {
    return std::max(bytes, (std::max<size_t>(bytes, 1) + 15) / 16 * 16);
}

/// One loaded entry point. It may be destroyed while its launches are still queued.
class Kernel {
  public:
    virtual ~Kernel() = default;

    /// The largest group that this kernel can run with.
    virtual uint32_t maxGroupSize() const = 0;
    /// For a kernel that runs in clusters: whether the device, or our share of it, has room for
    /// one.
    virtual bool fitsOneCluster(const Grid& /*grid*/) const { return true; }
    /// Queues a launch. The arguments are copied before it returns.
    virtual void launch(const Grid& grid, std::span<const Argument> arguments) = 0;
};

class Device {
  public:
    virtual ~Device() = default;

    virtual const Traits& traits() const = 0;
    virtual const afp_host& host() const = 0;

    /// Compiles without contraction, and with IEEE division and square root where the device has
    /// them. A failure carries the compiler's log.
    virtual std::string compile(const std::string& source) = 0;
    /// `binary` is what compile() gave, perhaps in another process. Throws if it is refused.
    virtual std::unique_ptr<Kernel> load(const std::string& binary, const char* entry) = 0;

    /// Memory outside the front's pool, for the little that kernels keep between launches.
    virtual afp_memory allocate(size_t bytes) = 0;
    /// An address that is aligned as `memory` is.
    virtual uintptr_t startOf(afp_memory memory) const {
        return reinterpret_cast<uintptr_t>(memory);
    }
    /// Queues the zeroing of the first `bytes` (a multiple of 4) of `memory`.
    virtual void zero(afp_memory memory, size_t bytes) = 0;
};

}  // namespace anyfire::gpu
