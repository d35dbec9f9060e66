#include "cuda/driver.hpp"

#include <atomic>

#include "support/failure.hpp"
#include "support/library_calls.hpp"
#include "system/text.hpp"

namespace anyfire::cuda {
namespace {

std::atomic<const Driver*> adopted{nullptr};

// By number, as the headers of CUDA 12.0 lack them.
constexpr int errorContained = 226;
constexpr int tensorMemoryLeak = 721;

/// After these the context refuses all work until the process ends.
bool losesDevice(CUresult result) {
    switch (static_cast<int>(result)) {
        case errorContained:
        case tensorMemoryLeak:
        case CUDA_ERROR_MPS_CLIENT_TERMINATED:
        case CUDA_ERROR_EXTERNAL_DEVICE:
        case CUDA_ERROR_ECC_UNCORRECTABLE:
        case CUDA_ERROR_NVLINK_UNCORRECTABLE:
        case CUDA_ERROR_ILLEGAL_ADDRESS:
        case CUDA_ERROR_LAUNCH_TIMEOUT:
        case CUDA_ERROR_CONTEXT_IS_DESTROYED:
        case CUDA_ERROR_ASSERT:
        case CUDA_ERROR_HARDWARE_STACK_ERROR:
        case CUDA_ERROR_ILLEGAL_INSTRUCTION:
        case CUDA_ERROR_MISALIGNED_ADDRESS:
        case CUDA_ERROR_INVALID_ADDRESS_SPACE:
        case CUDA_ERROR_INVALID_PC:
        case CUDA_ERROR_LAUNCH_FAILED: return true;
        default: return false;
    }
}

}  // namespace

std::string Driver::describe(CUresult result) const {
    // The stub library fails these two as well, and leaves their outputs alone.
    const char* name = nullptr;
    const char* meaning = nullptr;
    cuGetErrorName(result, &name);
    cuGetErrorString(result, &meaning);
    const int number = result;
    if (name == nullptr || meaning == nullptr) {
        return text("CUDA error {}", number);
    }
    return text("{} ({}): {}", name, number, meaning);
}

void adoptDriver(const Driver& started) {
    if (!hasDriver()) {
        adopted = new Driver(started);
    }
}

bool hasDriver() { return adopted.load() != nullptr; }

const Driver& driver() { return *adopted.load(std::memory_order_acquire); }

void fail(CUresult result, const char* call) {
    if (result == CUDA_ERROR_DEINITIALIZED) {
        support::refuseAtExit();
    }
    const std::string words = text("{} failed with {}", call, driver().describe(result));
    if (losesDevice(result)) {
        throw support::Failure(AFP_DEVICE_LOST,
                               text("the CUDA device is lost to this process, and its arrays with "
                                    "it; other backends still work. {}",
                                    words));
    }
    throw support::Failure(result == CUDA_ERROR_OUT_OF_MEMORY ? AFP_OUT_OF_MEMORY : AFP_FAILED,
                           words);
}

}  // namespace anyfire::cuda
