#include "opencl/math/math.hpp"

#include "gpu/convolution.hpp"
#include "gpu/open_device.hpp"
#include "opencl/math/routines.hpp"
#include "support/library_calls.hpp"
#include "system/text.hpp"

namespace anyfire::opencl {
namespace {

[[maybe_unused]] void reportUnbuilt(const support::Report& report, const char* title,
                                    const char* work, const char* package) {
    const char* cause = "math-library-not-found";
    report.finding(
        {.cause = cause,
         .summary = text("AnyFire was built without {}, so {} run on the CPU", title, work),
         .evidence = {text("CMake found no header of {}", title)},
         .fixes = {text("Install {}, and build AnyFire again", package)},
         .blocks = false});
    report.missingComponent(title, cause);
}

/// A CPU's driver compiles a kernel only when its turn comes, which must not be during exit.
template <auto function, class Request>
void compiledNow(afp_device* handle, const Request* request) {
    function(handle, request);
    if (gpu::OpenDevice& device = gpu::OpenDevice::from(handle); device.traits().isCpu) {
        device.synchronize();
    }
}

}  // namespace

const afp_math mathTable = {
    .size = sizeof(afp_math),
#ifdef ANYFIRE_HAS_CLBLAST
    .gemm = support::vendorSlot<compiledNow<gemm, afp_gemm>>,
#endif
#ifdef ANYFIRE_HAS_VKFFT
    .fft = support::vendorSlot<compiledNow<fft, afp_fft>>,
#endif
    .convolve = support::slot<gpu::convolve>,
};

void reportMathLibraries(const support::Report& report, [[maybe_unused]] afp_open_depth depth) {
#ifdef ANYFIRE_HAS_CLBLAST
    reportClblast(report, depth);
#else
    reportUnbuilt(report, "CLBlast", "matrix products", "libclblast-dev");
#endif
#ifdef ANYFIRE_HAS_VKFFT
    reportVkfft(report);
#else
    reportUnbuilt(report, "VkFFT", "Fourier transforms", "libvkfft-dev");
#endif
}

}  // namespace anyfire::opencl
