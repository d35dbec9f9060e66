// The order of the devices, and ArrayFire's variables for narrowing them and naming the first.
#pragma once

#include "gpu/shared_checks.hpp"
#include "opencl/contact.hpp"

namespace anyfire::opencl {

inline constexpr const char* defaultDeviceVariable = "AF_OPENCL_DEFAULT_DEVICE";
inline constexpr const char* defaultTypeVariable = "AF_OPENCL_DEFAULT_DEVICE_TYPE";
inline constexpr const char* onlyTypeVariable = "AF_OPENCL_DEVICE_TYPE";

struct Selection {
    /// GPUs with memory of their own, other GPUs, accelerators, then CPUs.
    std::vector<FoundDevice> devices;
    gpu::Findings findings;
};

Selection selectDevices(const std::vector<Contact>& contacts);

}  // namespace anyfire::opencl
