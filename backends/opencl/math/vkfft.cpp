// VkFFT works in place. A real signal lies there with its rows padded to the spectrum's length.
#include "opencl/math/vkfft.hpp"

#include <climits>
#include <mutex>
#include <span>

#include "opencl/math/routines.hpp"
#include "opencl/native.hpp"
#include "support/per_device.hpp"
#include "support/plan_cache.hpp"
#include "system/library_search.hpp"
#include "system/text.hpp"

namespace anyfire::opencl {
namespace {

using support::FftShape;

int64_t spectrumRows(const FftShape& shape) {
    return shape.isReal() ? shape.length[0] / 2 + 1 : shape.length[0];
}

int64_t spectrumElements(const FftShape& shape) {
    return spectrumRows(shape) * shape.columns() * shape.batches;
}

void require(VkFFTResult status, const char* call) {
    if (status == VKFFT_ERROR_UNSUPPORTED_RADIX || status == VKFFT_ERROR_UNSUPPORTED_FFT_LENGTH ||
        status == VKFFT_ERROR_UNSUPPORTED_FFT_LENGTH_R2C) {
        support::decline("VkFFT has no plan for this length");
    }
    if (status != VKFFT_SUCCESS) {
        throw support::Failure(
            status == VKFFT_ERROR_FAILED_TO_ALLOCATE ? AFP_OUT_OF_MEMORY : AFP_FAILED,
            text("{} gave status {}", call, static_cast<int>(status)));
    }
}

/// VkFFT keeps pointers to the members, so a plan never moves.
class Plan {
  public:
    Plan(afp_device* device, const FftShape& shape)
        : platform_(platformOf(device)),
          device_(deviceIdOf(device)),
          context_(contextOf(device)),
          bytes_(spectrumElements(shape) * afp_size_of(shape.type)) {
        VkFFTConfiguration configuration{};
        configuration.FFTdim = shape.rank;
        std::copy(shape.length.begin(), shape.length.end(), configuration.size);
        configuration.numberBatches = shape.batches;
        configuration.doublePrecision = support::isDouble(shape.type);
        configuration.performR2C = shape.isReal();
        configuration.makeForwardPlanOnly = !shape.isInverse();
        configuration.makeInversePlanOnly = shape.isInverse();
        // Otherwise f32 twiddles come from native_sin, whose accuracy is the vendor's choice.
        configuration.useLUT = 1;
        configuration.platform = &platform_;
        configuration.device = &device_;
        configuration.context = &context_;
        configuration.buffer = &buffer_;
        configuration.bufferSize = &bytes_;

        const PlainLocale locale;
        // On failure it cleans up after itself.
        require(initializeVkFFT(&application_, configuration), "initializeVkFFT");
    }
    ~Plan() { deleteVkFFT(&application_); }
    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;

    void run(cl_command_queue queue, cl_mem buffer, bool isInverse) {
        const std::lock_guard lock(mutex_);
        queue_ = queue;
        buffer_ = buffer;
        VkFFTLaunchParams launch{};
        launch.commandQueue = &queue_;
        launch.buffer = &buffer_;
        require(VkFFTAppend(&application_, isInverse ? 1 : -1, &launch), "VkFFTAppend");
    }

  private:
    std::mutex mutex_;
    cl_platform_id platform_;
    cl_device_id device_;
    cl_context context_;
    cl_command_queue queue_ = nullptr;
    cl_mem buffer_ = nullptr;
    uint64_t bytes_;
    VkFFTApplication application_{};
};

struct Plans : support::PlanCache<FftShape, Plan> {
    explicit Plans(afp_device*) {}
};

/// Copies every row of the signal, between buffers where rows start so many bytes apart.
void copyRows(cl_command_queue queue, const FftShape& shape, cl_mem source, size_t sourceOffset,
              size_t sourcePitch, cl_mem target, size_t targetPitch) {
    const size_t rowBytes = std::min(sourcePitch, targetPitch);
    const auto rows = static_cast<size_t>(shape.columns() * shape.batches);
    if (sourcePitch == targetPitch || rows == 1) {
        check(api(queue).clEnqueueCopyBuffer(queue, source, target, sourceOffset, 0,
                                             rowBytes * rows, 0, nullptr, nullptr),
              "clEnqueueCopyBuffer");
        return;
    }
    const size_t sourceOrigin[3] = {sourceOffset, 0, 0};
    const size_t targetOrigin[3] = {};
    const size_t region[3] = {rowBytes, rows, 1};
    check(api(queue).clEnqueueCopyBufferRect(queue, source, target, sourceOrigin, targetOrigin,
                                             region, sourcePitch, 0, targetPitch, 0, 0, nullptr,
                                             nullptr),
          "clEnqueueCopyBufferRect");
}

}  // namespace

// VkFFT fills whatever the device offers. A CPU keeps a whole group's registers on one thread's
// stack, which the 4096 threads and megabyte of local memory that PoCL offers would overflow.
cl_int deviceInfoForVkfft(cl_device_id device, cl_device_info name, size_t size, void* value,
                          size_t* sizeNeeded) {
    constexpr size_t mostThreads = 256;
    constexpr cl_ulong mostLocalBytes = 32768;
    const auto ask = api(device).clGetDeviceInfo;
    cl_device_type type = 0;
    cl_int status = ask(device, CL_DEVICE_TYPE, sizeof type, &type, nullptr);
    if (status == CL_SUCCESS) {
        status = ask(device, name, size, value, sizeNeeded);
    }
    if (status != CL_SUCCESS || (type & CL_DEVICE_TYPE_CPU) == 0) {
        return status;
    }
    if (name == CL_DEVICE_LOCAL_MEM_SIZE) {
        auto& bytes = *static_cast<cl_ulong*>(value);
        bytes = std::min(bytes, mostLocalBytes);
    } else if (name == CL_DEVICE_MAX_WORK_GROUP_SIZE || name == CL_DEVICE_MAX_WORK_ITEM_SIZES) {
        for (size_t& threads : std::span(static_cast<size_t*>(value), size / sizeof(size_t))) {
            threads = std::min(threads, mostThreads);
        }
    }
    return status;
}

void fft(afp_device* device, const afp_fft* request) {
    const FftShape shape(*request);
    if (!shape.hasDenseInput() || (shape.isReal() && request->input.offset != 0) ||
        request->output.offset != 0) {
        support::decline("VkFFT is given dense buffers only");
    }
    // Bluestein's algorithm pads to as much as four times the length, and indices have 32 bits.
    if (spectrumElements(shape) > INT_MAX / 4) {
        support::decline("the transform is too large for VkFFT");
    }
    cl_command_queue queue = queueOf(device);
    const auto plan = support::perDevice<Plans>(device).get(
        shape, request->plans_to_keep, [&] { return std::make_shared<Plan>(device, shape); });

    auto* input = static_cast<cl_mem>(request->input.memory);
    auto* output = static_cast<cl_mem>(request->output.memory);
    const size_t inputSize = afp_size_of(shape.inputType());
    const size_t inputPitch = shape.inputRows() * inputSize;
    const size_t outputPitch = shape.outputRows() * afp_size_of(shape.outputType());
    if (shape.kind == AFP_FFT_TO_REAL) {
        plan->run(queue, input, true);
        copyRows(queue, shape, input, 0, inputPitch, output, outputPitch);
    } else {
        if (input != output) {
            copyRows(queue, shape, input, request->input.offset * inputSize, inputPitch, output,
                     outputPitch);
        }
        plan->run(queue, output, shape.isInverse());
    }
}

void reportVkfft(const support::Report& report) {
    const int version = VkFFTGetVersion();
    report.component("VkFFT", system::fileHolding(reinterpret_cast<const void*>(&fft)),
                     text("{}.{}.{}", version / 10000, version / 100 % 100, version % 100));
}

}  // namespace anyfire::opencl
