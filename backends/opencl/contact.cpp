#include "opencl/contact.hpp"

#include "opencl/objects.hpp"
#include "support/failure.hpp"
#include "support/library.hpp"
#include "system/text.hpp"

namespace anyfire::opencl {
namespace {

clIcdGetPlatformIDsKHR_fn platformListerOf(const support::Library& library) {
    const auto lookUp = library.need<void* (*)(const char*)>("clGetExtensionFunctionAddress");
    void* lister = lookUp("clIcdGetPlatformIDsKHR");
    return lister != nullptr ? reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(lister)
                             : library.need<clIcdGetPlatformIDsKHR_fn>("clIcdGetPlatformIDsKHR");
}

afp_device_kind kindOf(cl_device_id device) {
    const auto type = infoOf<cl_device_type>(device, CL_DEVICE_TYPE);
    if ((type & CL_DEVICE_TYPE_CPU) != 0) {
        return AFP_DEVICE_CPU;
    }
    return (type & CL_DEVICE_TYPE_GPU) != 0 ? AFP_DEVICE_GPU : AFP_DEVICE_ACCELERATOR;
}

FoundDevice askAbout(cl_platform_id platform, cl_device_id device) {
    // "OpenCL <major.minor> <the vendor's words>"
    const system::Strings version = system::splitList(textOf(device, CL_DEVICE_VERSION), " ");
    return {
        .id = device,
        .info = {.name = std::string(system::trim(textOf(device, CL_DEVICE_NAME))),
                 .platform = textOf(platform, CL_PLATFORM_NAME),
                 .toolkit = textOf(device, CL_DRIVER_VERSION),
                 .compute = version.size() > 1 ? version[1] : "",
                 .kind = kindOf(device),
                 .memoryBytes = infoOf<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE),
                 .computeUnits = infoOf<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS),
                 .hasF64 = infoOf<cl_device_fp_config>(device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0},
        .sharesHostMemory = infoOf<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0,
        .vendorId = infoOf<cl_uint>(device, CL_DEVICE_VENDOR_ID)};
}

std::string problemWith(const FoundDevice& device) {
    if (!infoOf<cl_bool>(device.id, CL_DEVICE_AVAILABLE)) {
        return "is not available";
    }
    if (!infoOf<cl_bool>(device.id, CL_DEVICE_COMPILER_AVAILABLE)) {
        return "has no compiler";
    }
    if (system::versionLess(device.info.compute, "1.2")) {
        return text("has only OpenCL {}, and 1.2 is needed", device.info.compute);
    }
    if (textOf(device.id, CL_DEVICE_PROFILE) == "EMBEDDED_PROFILE" &&
        !system::contains(textOf(device.id, CL_DEVICE_EXTENSIONS), "cles_khr_int64")) {
        return "has no 64-bit integers";
    }
    return "";
}

/// ICD loaders pass over a null platform or table, and can do without the table's entries if the
/// driver has version 2 of cl_khr_icd.
bool hasFunctions(cl_platform_id platform) {
    return platform != nullptr && *reinterpret_cast<void* const*>(platform) != nullptr &&
           api(platform).clGetDeviceIDs != nullptr;
}

void listDevices(cl_platform_id platform, Contact& contact) {
    if (!hasFunctions(platform)) {
        contact.refusals.emplace_back("it gives a platform without a table of functions");
        return;
    }
    const auto list = api(platform).clGetDeviceIDs;
    cl_uint count = 0;
    cl_int result = list(platform, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
    std::vector<cl_device_id> ids(result == CL_SUCCESS ? count : 0);
    if (!ids.empty()) {
        result = list(platform, CL_DEVICE_TYPE_ALL, count, ids.data(), nullptr);
    }
    if (ids.empty() || result != CL_SUCCESS) {
        contact.refusals.push_back(text("platform '{}' has no device: {}",
                                        textOf(platform, CL_PLATFORM_NAME), describe(result)));
        return;
    }
    for (cl_device_id id : ids) {
        const FoundDevice device = askAbout(platform, id);
        if (const std::string problem = problemWith(device); !problem.empty()) {
            contact.refusals.push_back(text("{} {}", device.info.name, problem));
        } else {
            contact.devices.push_back(device);
        }
    }
}

}  // namespace

Contact makeContact(const Icd& icd, const support::Report& report) {
    Contact contact{.icd = icd};
    if (icd.path.empty()) {
        return contact;
    }
    report.step(text("loading {}", icd.path));
    clIcdGetPlatformIDsKHR_fn listPlatforms = nullptr;
    try {
        listPlatforms = platformListerOf(support::Library::open(icd.path));
    } catch (const support::Failure& failure) {
        contact.icd.problem = failure.what();
        return contact;
    }

    report.step(text("listing the devices of {}", icd.path));
    cl_uint count = 0;
    cl_int result = listPlatforms(0, nullptr, &count);
    std::vector<cl_platform_id> platforms(result == CL_SUCCESS ? count : 0);
    if (!platforms.empty()) {
        result = listPlatforms(count, platforms.data(), nullptr);
    }
    if (platforms.empty() || result != CL_SUCCESS) {
        contact.refusals.push_back(text("it has no platform: {}", describe(result)));
        return contact;
    }
    for (cl_platform_id platform : platforms) {
        listDevices(platform, contact);
    }
    return contact;
}

}  // namespace anyfire::opencl
