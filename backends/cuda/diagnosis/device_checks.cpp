// What shows only when a device is opened.
#include "cuda/device.hpp"
#include "cuda/diagnosis/checks.hpp"
#include "cuda/driver.hpp"
#include "support/failure.hpp"
#include "system/text.hpp"

namespace anyfire::cuda {

using support::Finding;

Finding explainContextFailure(const Gpu& gpu, CUresult result) {
    const std::string device = text("{} (CUDA device {})", gpu.info.name, gpu.ordinal);
    const std::string listUsers = "nvidia-smi  # lists the programs that use it";
    const std::string pickAnother = "Choose another GPU with CUDA_VISIBLE_DEVICES";
    const std::string shareIt = "sudo nvidia-smi -c 0  # lets programs share each GPU";
    Finding finding{
        .cause = "device-busy",
        .evidence = {text("cuDevicePrimaryCtxRetain gave {}", driver().describe(result))},
        .fixes = {pickAnother, listUsers}};
    const int mode = attributeOf(gpu.ordinal, CU_DEVICE_ATTRIBUTE_COMPUTE_MODE);
    if (result == CUDA_ERROR_OUT_OF_MEMORY) {
        finding.summary = text("{} has too little free memory to start", device);
        finding.certainty = AFP_LIKELY;
    } else if (mode == CU_COMPUTEMODE_PROHIBITED) {
        finding.summary = text("{} is set to allow no computing", device);
        finding.fixes = {pickAnother, shareIt};
    } else if (result == CUDA_ERROR_DEVICE_UNAVAILABLE &&
               mode == CU_COMPUTEMODE_EXCLUSIVE_PROCESS) {
        finding.summary = text("{} is in exclusive mode, and another program holds it", device);
        finding.fixes.push_back(shareIt);
    } else {
        finding.cause = "unknown";
        finding.summary = text("{} does not open: {}", device, driver().describe(result));
        finding.certainty = AFP_UNKNOWN;
    }
    return finding;
}

gpu::Verdict checkPortableKernels(gpu::Device& device, const system::CudaInstall& toolkit) {
    const std::string ptx = device.compile(emptyKernelSource);
    CUmodule module = nullptr;
    const CUresult result = driver().cuModuleLoadData(&module, ptx.c_str());
    const std::string error = text("cuModuleLoadData gave {}", driver().describe(result));
    if (result == CUDA_ERROR_JIT_COMPILER_NOT_FOUND) {
        return gpu::nvidiaJitFinding(error, system::hostKind());
    }
    if (result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION) {
        int version = 0;
        driver().cuDriverGetVersion(&version);
        return Finding{
            .cause = "ptx-too-new",
            .summary = text("CUDA {} has only PTX for this GPU, and the driver reads PTX "
                            "only up to CUDA {}",
                            toolkit.version(), cudaVersionText(version)),
            .evidence = {error},
            .fixes = {text("Upgrade NVIDIA's driver to one for CUDA {}", toolkit.version()),
                      text("Or install the NVRTC of CUDA {}", cudaVersionText(version))}};
    }
    check(result, "cuModuleLoadData");
    driver().cuModuleUnload(module);
    return std::nullopt;
}

}  // namespace anyfire::cuda
