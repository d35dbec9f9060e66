#include "cuda/nvrtc.hpp"

#include <nvrtc.h>
#include <sys/stat.h>

#include <algorithm>
#include <memory>

#include "support/failure.hpp"
#include "support/library.hpp"
#include "system/text.hpp"

// clang-format off
#define NVRTC_CALLS(X) \
    X(nvrtcGetErrorString) X(nvrtcGetNumSupportedArchs) X(nvrtcGetSupportedArchs) \
    X(nvrtcCreateProgram) X(nvrtcCompileProgram) X(nvrtcDestroyProgram) \
    X(nvrtcGetProgramLogSize) X(nvrtcGetProgramLog) \
    X(nvrtcGetCUBINSize) X(nvrtcGetCUBIN) X(nvrtcGetPTXSize) X(nvrtcGetPTX)
// clang-format on

namespace anyfire::cuda {
namespace {

using system::CudaLibrary;

struct Nvrtc {
    support::Library library;
    NVRTC_CALLS(ANYFIRE_NEED)

    void check(nvrtcResult result) const {
        if (result != NVRTC_SUCCESS) {
            throw support::Failure(
                AFP_FAILED, text("{} failed with {}", library.path(), nvrtcGetErrorString(result)));
        }
    }

    template <class GetSize, class GetBytes>
    std::string fetch(nvrtcProgram program, GetSize getSize, GetBytes getBytes) const {
        size_t size = 0;
        check(getSize(program, &size));
        std::string bytes(size, '\0');
        check(getBytes(program, bytes.data()));
        return bytes;
    }
};

Nvrtc load(const system::CudaInstall& install) {
    // NVRTC opens its builtins by bare name, and may miss them even in its own folder.
    if (!install.nvrtcBuiltins.empty()) {
        support::Library::open(install.nvrtcBuiltins);
    }
    return {support::Library::open(install.find(CudaLibrary::Nvrtc))};
}

std::vector<std::string> optionsFor(const Target& target) {
    return {
        text("--gpu-architecture={}_{}", target.isPortable ? "compute" : "sm", target.architecture),
        "--std=c++17",
        "--device-as-default-execution-space",
        "--fmad=false",
        "--prec-div=true",
        "--prec-sqrt=true"};
}

}  // namespace

std::vector<int> askArchitectures(const system::CudaInstall& install) {
    const Nvrtc nvrtc = load(install);
    int count = 0;
    nvrtc.check(nvrtc.nvrtcGetNumSupportedArchs(&count));
    std::vector<int> architectures(count);
    nvrtc.check(nvrtc.nvrtcGetSupportedArchs(architectures.data()));
    std::sort(architectures.begin(), architectures.end());
    return architectures;
}

std::string compilerIdentity(const system::CudaInstall& install, const Target& target) {
    const std::string file = install.find(CudaLibrary::Nvrtc);
    struct stat facts {};  // not its inode, which differs between nodes that share one cache
    stat(file.c_str(), &facts);
    return text("NVRTC {} {} {} {}", install.version(), facts.st_size, facts.st_mtime,
                system::join(optionsFor(target), " "));
}

std::string compile(const system::CudaInstall& install, const Target& target,
                    const std::string& source) {
    const Nvrtc nvrtc = load(install);
    nvrtcProgram program = nullptr;
    nvrtc.check(
        nvrtc.nvrtcCreateProgram(&program, source.c_str(), "kernel.cu", 0, nullptr, nullptr));
    const std::unique_ptr<nvrtcProgram, decltype(nvrtc.nvrtcDestroyProgram)> owner(
        &program, nvrtc.nvrtcDestroyProgram);

    std::vector<std::string> options = optionsFor(target);
    if (!install.includeFolder.empty()) {
        options.push_back("--include-path=" + install.includeFolder);  // for users' own kernels
    }
    std::vector<const char*> arguments;
    for (const std::string& option : options) {
        arguments.push_back(option.c_str());
    }

    const nvrtcResult result =
        nvrtc.nvrtcCompileProgram(program, static_cast<int>(arguments.size()), arguments.data());
    if (result != NVRTC_SUCCESS) {
        const std::string log =
            nvrtc.fetch(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog);
        const bool lacksHeaders =
            install.includeFolder.empty() && log.find("open source file") != std::string::npos;
        const std::string advice =
            lacksHeaders
                ? text("headers-not-found: {} has no CUDA headers. Fix: pip install {}\n",
                       install.root, system::pipPackageOf(CudaLibrary::Cudart, install.major))
                : "";
        throw support::Failure(
            AFP_FAILED, text("{}kernel-compile-failed: {}\n{}\nCompiler: {} {}", advice,
                             nvrtc.nvrtcGetErrorString(result), log.c_str(), nvrtc.library.path(),
                             system::join(options, " ")));
    }
    return target.isPortable ? nvrtc.fetch(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX)
                             : nvrtc.fetch(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN);
}

bool blamesBuiltins(const std::string& failure) {
    return system::contains(failure, "NVRTC_ERROR_BUILTIN_OPERATION_FAILURE");
}

}  // namespace anyfire::cuda
