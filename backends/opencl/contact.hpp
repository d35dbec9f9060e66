// First contact with one ICD.
#pragma once

#include <CL/cl.h>

#include "opencl/icd_list.hpp"
#include "support/report.hpp"

namespace anyfire::opencl {

struct FoundDevice {
    cl_device_id id = nullptr;
    support::DeviceInfo info;
    bool sharesHostMemory = false;
    cl_uint vendorId = 0;
};

struct Contact {
    Icd icd;  ///< with a problem, if the library did not load
    std::vector<FoundDevice> devices;
    /// What it said of each platform or device that cannot be used.
    system::Strings refusals;
};

Contact makeContact(const Icd& icd, const support::Report& report);

}  // namespace anyfire::opencl
