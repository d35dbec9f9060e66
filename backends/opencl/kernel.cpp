#include "opencl/kernel.hpp"

#include <bit>
#include <mutex>
#include <set>

#include "gpu/open_device.hpp"
#include "support/failure.hpp"
#include "support/library_calls.hpp"
#include "system/text.hpp"

namespace anyfire::opencl {
namespace {

std::string optionsFor(cl_device_id device) {
    const bool dividesExactly = (infoOf<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG) &
                                 CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    // Without -w, compilers built on Clang count their warnings on the program's stderr.
    return text("-cl-std=CL1.2 -w{}",
                dividesExactly ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
}

void build(cl_program program, const Queue& queue) {
    cl_device_id device = queue.device;
    const cl_int result = api(program).clBuildProgram(program, 1, &device,
                                                      optionsFor(device).c_str(), nullptr, nullptr);
    if (result != CL_SUCCESS) {
        if (result != CL_BUILD_PROGRAM_FAILURE) {
            // An earlier kernel's fault makes builds fail too, and is then the thing to report.
            check(api(program).clFinish(queue.commands), "clFinish");
        }
        const std::string log =
            askText(api(program).clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG);
        throw support::Failure(AFP_FAILED, text("kernel-compile-failed: {}\n{}\nCompiler: {}",
                                                describe(result), log, compilerIdentity(device)));
    }
}

Owned<cl_program> buildSource(const Queue& queue, const std::string& source) {
    const char* characters = source.c_str();
    cl_int result = CL_SUCCESS;
    Owned<cl_program> program(
        api(queue.context)
            .clCreateProgramWithSource(queue.context, 1, &characters, nullptr, &result));
    check(result, "clCreateProgramWithSource");
    build(program.get(), queue);
    return program;
}

Owned<cl_program> buildBinary(const Queue& queue, const std::string& binary) {
    const size_t size = binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    cl_int result = CL_SUCCESS;
    Owned<cl_program> program(api(queue.context)
                                  .clCreateProgramWithBinary(queue.context, 1, &queue.device, &size,
                                                             &bytes, nullptr, &result));
    check(result, "clCreateProgramWithBinary");
    build(program.get(), queue);
    return program;
}

/// PoCL makes a binary by packing a folder of its own cache, to which other processes may be
/// writing, and aborts on loading what results. Since it has that cache, the source stands in.
bool keepsSource(cl_device_id device) {
    const auto platform = infoOf<cl_platform_id>(device, CL_DEVICE_PLATFORM);
    return textOf(platform, CL_PLATFORM_NAME) == "Portable Computing Language";
}

class Kernel final : public gpu::CheckedKernel {
  public:
    // A kernel keeps its program alive, and a queued launch its kernel.
    Kernel(const Queue& queue, cl_program program, const char* entry)
        : commands_(queue.commands), isCpu_(isCpu(queue.device)) {
        cl_int result = CL_SUCCESS;
        kernel_.reset(api(program).clCreateKernel(program, entry, &result));
        if (result == CL_INVALID_KERNEL_NAME) {
            throw support::Failure(AFP_FAILED, text("the source has no __kernel '{}'", entry));
        }
        check(result, "clCreateKernel");
        check(api(program).clGetKernelWorkGroupInfo(kernel_.get(), queue.device,
                                                    CL_KERNEL_WORK_GROUP_SIZE, sizeof maxGroupSize_,
                                                    &maxGroupSize_, nullptr),
              "clGetKernelWorkGroupInfo");
    }

    uint32_t maxGroupSize() const override { return static_cast<uint32_t>(maxGroupSize_); }

    // clSetKernelArg checks the sizes, but one that is left out would keep its last value.
    void checkArguments(std::span<const gpu::Argument> arguments) const override {
        cl_uint count = 0;
        check(api(commands_).clGetKernelInfo(kernel_.get(), CL_KERNEL_NUM_ARGS, sizeof count,
                                             &count, nullptr),
              "clGetKernelInfo");
        gpu::requireArgumentCount(count, arguments.size());
    }

    void launch(const gpu::Grid& grid, std::span<const gpu::Argument> arguments) override {
        if (!isCpu_ || wasLaunchedLike(grid)) {
            enqueue(grid, arguments);
            return;
        }
        // A CPU's driver compiles for such a grid when its turn comes, which must not be during
        // exit.
        static support::VendorCall::Count calls = 0;
        const support::VendorCall call(calls);
        enqueue(grid, arguments);
        check(api(commands_).clFinish(commands_), "clFinish");
        const std::lock_guard lock(mutex_);
        launchedGrids_.insert(classOf(grid));
    }

  private:
    /// The group's size, and the magnitude of the longest axis.
    using GridClass = std::pair<std::array<uint32_t, 3>, int>;

    static GridClass classOf(const gpu::Grid& grid) {
        uint64_t longest = 0;
        for (size_t axis = 0; axis < 3; ++axis) {
            longest = std::max(longest, uint64_t{grid.groupSize[axis]} * grid.groups[axis]);
        }
        return {grid.groupSize, std::bit_width(longest)};
    }

    bool wasLaunchedLike(const gpu::Grid& grid) {
        const std::lock_guard lock(mutex_);
        return launchedGrids_.contains(classOf(grid));
    }

    void enqueue(const gpu::Grid& grid, std::span<const gpu::Argument> arguments) {
        size_t groupSize[3];
        size_t globalSize[3];
        for (size_t axis = 0; axis < 3; ++axis) {
            groupSize[axis] = grid.groupSize[axis];
            globalSize[axis] = groupSize[axis] * grid.groups[axis];
        }

        const cl_icd_dispatch& cl = api(commands_);
        const std::lock_guard lock(mutex_);
        for (cl_uint index = 0; index < arguments.size(); ++index) {
            setArgument(index, arguments[index]);
        }
        check(cl.clEnqueueNDRangeKernel(commands_, kernel_.get(), 3, nullptr, globalSize, groupSize,
                                        0, nullptr, nullptr),
              "clEnqueueNDRangeKernel");
        check(cl.clFlush(commands_), "clFlush");  // or a driver may sit on it until someone waits
    }

    void setArgument(cl_uint index, const gpu::Argument& argument) {
        const bool isValue = argument.value != nullptr;
        const cl_int result = api(commands_).clSetKernelArg(
            kernel_.get(), index, isValue ? argument.size : sizeof(cl_mem),
            isValue ? argument.value : &argument.memory);
        if (result != CL_SUCCESS) {
            fail(result, text("clSetKernelArg for argument {}", index).c_str());
        }
    }

    cl_command_queue commands_;
    bool isCpu_;
    Owned<cl_kernel> kernel_;
    size_t maxGroupSize_ = 0;
    std::mutex mutex_;  // the arguments are state of the cl_kernel until it is enqueued
    std::set<GridClass> launchedGrids_;
};

}  // namespace

std::string compilerIdentity(cl_device_id device) {
    const auto platform = infoOf<cl_platform_id>(device, CL_DEVICE_PLATFORM);
    return text("{}, driver {}, for {}: {}{}", textOf(platform, CL_PLATFORM_VERSION),
                textOf(device, CL_DRIVER_VERSION), textOf(device, CL_DEVICE_NAME),
                optionsFor(device), keepsSource(device) ? ", kept as source" : "");
}

std::string compile(const Queue& queue, const std::string& source) {
    if (keepsSource(queue.device)) {
        return source;
    }
    const Owned<cl_program> program = buildSource(queue, source);
    const cl_icd_dispatch& cl = api(queue.context);
    size_t size = 0;
    check(cl.clGetProgramInfo(program.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr),
          "clGetProgramInfo");
    std::string binary(size, '\0');
    char* bytes = binary.data();
    check(cl.clGetProgramInfo(program.get(), CL_PROGRAM_BINARIES, sizeof bytes, &bytes, nullptr),
          "clGetProgramInfo");
    return binary;
}

std::unique_ptr<gpu::Kernel> loadKernel(const Queue& queue, const std::string& binary,
                                        const char* entry) {
    const Owned<cl_program> program =
        keepsSource(queue.device) ? buildSource(queue, binary) : buildBinary(queue, binary);
    return std::make_unique<Kernel>(queue, program.get(), entry);
}

}  // namespace anyfire::opencl
