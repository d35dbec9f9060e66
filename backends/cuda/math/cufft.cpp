#include <cufftXt.h>

#include <algorithm>

#include "cuda/driver.hpp"
#include "cuda/math/routines.hpp"
#include "support/plan_cache.hpp"
#include "system/text.hpp"

namespace anyfire::cuda {
namespace {

using support::FftShape;

void require(cufftResult status, const char* call) {
    if (status == CUFFT_SUCCESS) {
        return;
    }
    afp_result result = status == CUFFT_ALLOC_FAILED ? AFP_OUT_OF_MEMORY : AFP_FAILED;
    if (status == CUFFT_INVALID_SIZE || status == CUFFT_NOT_SUPPORTED) {
        result = AFP_UNSUPPORTED;
    }
    throw support::Failure(result, text("{} gave status {}", call, static_cast<int>(status)));
}

struct Functions {
    support::Library library = loadToolkitLibrary(system::CudaLibrary::Cufft);
    ANYFIRE_NEED(cufftCreate)
    ANYFIRE_NEED(cufftDestroy)
    ANYFIRE_NEED(cufftSetAutoAllocation)
    ANYFIRE_NEED(cufftSetStream)
    ANYFIRE_NEED(cufftSetWorkArea)
    ANYFIRE_NEED(cufftXtMakePlanMany)
    ANYFIRE_NEED(cufftXtExec)
};

/// Its workspace is borrowed for each run, so a cached plan holds little memory.
class Plan {
  public:
    Plan(const Functions& cufft, afp_device* device) : cufft_(cufft), device_(device) {
        require(cufft_.cufftCreate(&handle_), "cufftCreate");
    }
    ~Plan() {
        driver().cuStreamSynchronize(streamOf(device_));  // queued runs read its tables
        cufft_.cufftDestroy(handle_);
    }
    Plan(const Plan&) = delete;
    Plan& operator=(const Plan&) = delete;

    void prepare(const FftShape& shape) {
        // cuFFT lists the fastest axis last. Only complex transforms come with strides.
        long long lengths[3] = {};
        std::reverse_copy(shape.length.begin(), shape.length.begin() + shape.rank, lengths);
        long long* layout = shape.hasDenseInput() ? nullptr : lengths;
        require(cufft_.cufftSetAutoAllocation(handle_, 0), "cufftSetAutoAllocation");
        require(cufft_.cufftXtMakePlanMany(handle_, shape.rank, lengths, layout, shape.inputStride,
                                           shape.inputDistance, dataTypeOf(shape.inputType()),
                                           layout, 1, shape.outputRows() * shape.columns(),
                                           dataTypeOf(shape.outputType()), shape.batches,
                                           &workBytes_, dataTypeOf(shape.type)),
                "cufftXtMakePlanMany");
        require(cufft_.cufftSetStream(handle_, streamOf(device_)), "cufftSetStream");
    }

    void run(void* input, void* output, bool isInverse) const {
        const gpu::Scratch work = scratchOn(device_, workBytes_);
        if (workBytes_ > 0) {
            require(cufft_.cufftSetWorkArea(handle_, work.memory()), "cufftSetWorkArea");
        }
        require(
            cufft_.cufftXtExec(handle_, input, output, isInverse ? CUFFT_INVERSE : CUFFT_FORWARD),
            "cufftXtExec");
    }

  private:
    const Functions& cufft_;
    afp_device* device_;
    cufftHandle handle_ = 0;
    size_t workBytes_ = 0;
};

struct Cufft {
    explicit Cufft(afp_device*) {}

    Functions functions;
    support::PlanCache<FftShape, Plan> plans;
};

}  // namespace

void fft(afp_device* device, const afp_fft* request) {
    FftShape shape(*request);
    void* input = support::addressOf(request->input, shape.inputType());
    void* output = support::addressOf(request->output, shape.outputType());
    if (reinterpret_cast<uintptr_t>(input) % afp_size_of(shape.type) != 0) {
        support::decline("cuFFT wants even real input aligned as complex numbers are");
    }
    if (shape.isReal() && !shape.hasDenseInput()) {
        support::decline("cuFFT may overwrite the strided input of a real transform");
    }

    const bool isInverse = shape.isInverse();
    if (shape.kind == AFP_FFT_INVERSE) {
        // One plan serves both directions.
        shape.kind = AFP_FFT_FORWARD;
    }
    const Turn<Cufft> cufft(device);
    const auto plan = cufft->plans.get(shape, request->plans_to_keep, [&] {
        auto made = std::make_shared<Plan>(cufft->functions, device);
        made->prepare(shape);
        return made;
    });
    plan->run(input, output, isInverse);
}

}  // namespace anyfire::cuda
