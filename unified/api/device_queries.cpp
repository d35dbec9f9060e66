// The active backend's devices, and facts about the library.
#include <af/device.h>
#include <af/util.h>
#include <af/version.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <utility>

#include "api/handles.hpp"
#include "loader/cache_directory.hpp"
#include "loader/install.hpp"
#include "runtime/decision.hpp"
#include "runtime/selection.hpp"

using namespace anyfire;
using api::guard;

namespace {

/// The backend as ArrayFire spells it, which some programs look for.
std::string titleOf(af_backend backend) {
    switch (backend) {
        case AF_BACKEND_CPU: return "CPU";
        case AF_BACKEND_CUDA: return "CUDA";
        case AF_BACKEND_OPENCL: return "OpenCL";
        default: return runtime::requireBackend(backend).name();
    }
}

std::string infoText(bool verbose) {
    const runtime::Device& active = runtime::activeDevice();
    const runtime::Decision& decision = runtime::activeDecision();
    std::string info = text("{}, ArrayFire v{} interface ({}, {})\n", loader::release(), AF_VERSION,
                            titleOf(active.backend()), runtime::describe(decision.rule));
    for (int i = 0; i < runtime::deviceCount(active.backend()); ++i) {
        const DeviceInfo& device = runtime::deviceInfo(active.backend(), i);
        info += i == active.index() ? text("[{}]", i) : text("-{}-", i);
        info += text(" {}, {} MB, {}", device.name, device.memoryBytes >> 20, device.compute);
        if (verbose) {
            info += text(", {}, {}, {} compute units, {} double precision", device.platform,
                         device.toolkit, device.computeUnits, device.hasDouble ? "with" : "no");
        }
        info += '\n';
    }
    for (const Status& skipped : decision.skipped) {
        info += text("Skipped {} ({}): {}\n", skipped.backend, skipped.cause, skipped.summary);
    }
    return info;
}

void copyField(const char* name, char* buffer, size_t capacity, std::string_view value) {
    requireNotNull(name, buffer);
    value = system::clip(value, capacity - 1);
    *std::copy(value.begin(), value.end(), buffer) = '\0';
}

const DeviceInfo& infoOf(int device) {
    return runtime::deviceInfo(runtime::activeDevice().backend(), device);
}

}  // namespace

af_err af_init() {
    return guard(__func__, [] { runtime::activeDevice(); });
}

af_err af_info() {
    return guard(__func__, [] {
        std::fputs(infoText(false).c_str(), stdout);
        std::fflush(stdout);
    });
}

af_err af_info_string(char** str, bool verbose) {
    return guard(__func__, [&] {
        requireNotNull("str", str);
        *str = api::hostString(infoText(verbose));
    });
}

af_err af_device_info(char* name, char* platform, char* toolkit, char* compute) {
    return guard(__func__, [&] {
        const runtime::Device& active = runtime::activeDevice();
        const DeviceInfo& device = infoOf(active.index());
        // Programs put the name in file names and split it on spaces, as ArrayFire's has none.
        std::string word = device.name;
        std::replace(word.begin(), word.end(), ' ', '_');
        copyField("name", name, 64, word);
        copyField("platform", platform, 10, titleOf(active.backend()));
        copyField("toolkit", toolkit, 64, device.toolkit);
        copyField("compute", compute, 10, device.compute);
    });
}

af_err af_get_device_count(int* count) {
    return guard(__func__, [&] {
        requireNotNull("count", count);
        *count = runtime::deviceCount();
    });
}

af_err af_get_device(int* device) {
    return guard(__func__, [&] {
        requireNotNull("device", device);
        *device = runtime::activeDevice().index();
    });
}

af_err af_set_device(int device) {
    return guard(__func__, [&] { runtime::setDevice(device); });
}

af_err af_get_dbl_support(bool* available, int device) {
    return guard(__func__, [&] {
        requireNotNull("available", available);
        *available = infoOf(device).hasDouble;
    });
}

af_err af_get_half_support(bool* available, int device) {
    return guard(__func__, [&] {
        requireNotNull("available", available);
        infoOf(device);
        *available = true;  // Halves are only stored; their arithmetic is single precision.
    });
}

af_err af_set_kernel_cache_directory(const char* path, int override_env) {
    return guard(__func__, [&] {
        requireNotNull("path", path);
        loader::setKernelCacheDirectory(path, override_env != 0);
    });
}

af_err af_get_kernel_cache_directory(size_t* length, char* path) {
    return guard(__func__, [&] {
        requireNotNull("length", length);
        const std::string_view directory = loader::kernelCacheDirectory();
        // ArrayFire's length leaves out the terminator, so one is written only if there is room.
        const size_t needed = directory.size();
        const size_t given = std::exchange(*length, needed);
        if (path == nullptr) {
            return;
        }
        if (given < needed) {
            badArgument(AF_ERR_SIZE, "length", text("{}", given), text("at least {}", needed));
        }
        directory.copy(path, needed);
        if (given > needed) {
            path[needed] = '\0';
        }
    });
}

af_err af_get_version(int* major, int* minor, int* patch) {
    return guard(__func__, [&] {
        requireNotNull("major", major);
        requireNotNull("minor", minor);
        requireNotNull("patch", patch);
        *major = AF_VERSION_MAJOR;
        *minor = AF_VERSION_MINOR;
        *patch = AF_VERSION_PATCH;
    });
}

const char* af_get_revision() { return loader::release(); }
