#include "cuda/kernel.hpp"

#include "cuda/driver.hpp"
#include "gpu/open_device.hpp"
#include "support/failure.hpp"
#include "system/text.hpp"

namespace anyfire::cuda {
namespace {

/// Fills the 4 KiB of parameters that every device takes, at 4 bytes each.
constexpr size_t maxArguments = 1024;
constexpr uint32_t firstArchitectureWithClusters = 90;

size_t sizeOf(const gpu::Argument& argument) {
    return argument.value != nullptr ? argument.size : sizeof(CUdeviceptr);
}

class Module {
  public:
    Module(const Queue& queue, const std::string& binary) : queue_(queue) {
        check(driver().cuModuleLoadData(&module_, binary.c_str()), "cuModuleLoadData");
    }

    ~Module() {
        support::guarded([this] {
            const ContextScope scope(queue_.context);
            driver().cuStreamSynchronize(queue_.stream);
            driver().cuModuleUnload(module_);
        });
    }

    Module(const Module&) = delete;
    Module& operator=(const Module&) = delete;

    CUfunction function(const char* entry) const {
        CUfunction function = nullptr;
        const CUresult result = driver().cuModuleGetFunction(&function, module_, entry);
        if (result == CUDA_ERROR_NOT_FOUND) {
            throw support::Failure(
                AFP_FAILED,
                text("the source has no kernel '{}' declared extern \"C\" __global__", entry));
        }
        check(result, "cuModuleGetFunction");
        return function;
    }

  private:
    Queue queue_;
    CUmodule module_ = nullptr;
};

class Kernel final : public gpu::CheckedKernel {
  public:
    Kernel(const Queue& queue, const gpu::Traits& traits, const std::string& binary,
           const char* entry)
        : queue_(queue),
          module_(queue, binary),
          function_(module_.function(entry)),
          maxGroupSize_(attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)) {
        const int dynamicBytes = static_cast<int>(traits.localMemoryBytes) -
                                 attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
        // Both only raise limits. Where one is refused, a launch that needs it says so.
        driver().cuFuncSetAttribute(function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                    dynamicBytes);
        if (traits.architecture >= firstArchitectureWithClusters) {
            driver().cuFuncSetAttribute(function_,
                                        CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
        }
    }

    uint32_t maxGroupSize() const override { return maxGroupSize_; }

    bool fitsOneCluster(const gpu::Grid& grid) const override {
        const auto countClusters = driver().cuOccupancyMaxActiveClusters;
        const ContextScope scope(queue_.context);
        const CUlaunchConfig configuration = configurationOf(grid);
        int clusters = 0;
        return countClusters != nullptr &&
               countClusters(&clusters, function_, &configuration) == CUDA_SUCCESS && clusters > 0;
    }

    void checkArguments(std::span<const gpu::Argument> arguments) const override {
        const auto describeParameter = driver().cuFuncGetParamInfo;
        if (describeParameter == nullptr) {
            return;
        }
        const ContextScope scope(queue_.context);
        size_t count = 0;
        for (size_t offset = 0, size = 0;
             describeParameter(function_, count, &offset, &size) == CUDA_SUCCESS; ++count) {
            if (count < arguments.size() && size != sizeOf(arguments[count])) {
                throw support::Failure(
                    AFP_FAILED, text("argument {} has {} bytes, but the kernel's parameter has {}",
                                     count, sizeOf(arguments[count]), size));
            }
        }
        gpu::requireArgumentCount(count, arguments.size());
    }

    void launch(const gpu::Grid& grid, std::span<const gpu::Argument> arguments) override {
        if (arguments.size() > maxArguments) {
            throw support::Failure(AFP_FAILED, text("a kernel takes at most {} arguments, not {}",
                                                    maxArguments, arguments.size()));
        }
        void* parameters[maxArguments];
        for (size_t index = 0; index < arguments.size(); ++index) {
            const gpu::Argument& argument = arguments[index];
            parameters[index] =
                const_cast<void*>(argument.value != nullptr ? argument.value : &argument.memory);
        }

        const ContextScope scope(queue_.context);
        if (grid.startsEarly && driver().cuLaunchKernelEx != nullptr) {
            launchEarly(grid, parameters);
            return;
        }
        check(driver().cuLaunchKernel(function_, grid.groups[0], grid.groups[1], grid.groups[2],
                                      grid.groupSize[0], grid.groupSize[1], grid.groupSize[2],
                                      grid.sharedBytes, queue_.stream, parameters, nullptr),
              "cuLaunchKernel");
    }

  private:
    int attribute(CUfunction_attribute which) const {
        int value = 0;
        check(driver().cuFuncGetAttribute(&value, which, function_), "cuFuncGetAttribute");
        return value;
    }

    CUlaunchConfig configurationOf(const gpu::Grid& grid) const {
        return {.gridDimX = grid.groups[0],
                .gridDimY = grid.groups[1],
                .gridDimZ = grid.groups[2],
                .blockDimX = grid.groupSize[0],
                .blockDimY = grid.groupSize[1],
                .blockDimZ = grid.groupSize[2],
                .sharedMemBytes = grid.sharedBytes,
                .hStream = queue_.stream};
    }

    void launchEarly(const gpu::Grid& grid, void** parameters) const {
        CUlaunchAttribute overlap{};
        overlap.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION;
        overlap.value.programmaticStreamSerializationAllowed = 1;
        CUlaunchConfig configuration = configurationOf(grid);
        configuration.attrs = &overlap;
        configuration.numAttrs = 1;
        check(driver().cuLaunchKernelEx(&configuration, function_, parameters, nullptr),
              "cuLaunchKernelEx");
    }

    Queue queue_;
    Module module_;
    CUfunction function_;
    uint32_t maxGroupSize_;
};

}  // namespace

std::unique_ptr<gpu::Kernel> loadKernel(const Queue& queue, const gpu::Traits& traits,
                                        const std::string& binary, const char* entry) {
    const ContextScope scope(queue.context);
    return std::make_unique<Kernel>(queue, traits, binary, entry);
}

}  // namespace anyfire::cuda
