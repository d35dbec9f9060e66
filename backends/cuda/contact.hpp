// First contact with the driver: which copy to take, and what it answers.
#pragma once

#include <cuda.h>

#include <optional>

#include "support/report.hpp"
#include "system/cuda_driver.hpp"
#include "system/elf.hpp"
#include "system/host_kind.hpp"

namespace anyfire::cuda {

/// Why a copy of the driver is passed over.
enum class DriverFlaw { None, Stub, Empty, Damaged, Exposed, NotWsl, OtherVersion, Avoided };

struct DriverCandidate {
    system::CudaDriverFile file;
    DriverFlaw flaw = DriverFlaw::None;
    std::string detail;  ///< of Damaged, in words
};

/// Every copy in the order it would be taken, judged by its file alone.
std::vector<DriverCandidate> findDriverCandidates(const afp_open_request& request);

struct Gpu {
    int ordinal = 0;
    int capability = 0;  ///< as in 90
    support::DeviceInfo info;
};

struct Contact {
    std::optional<system::CudaDriverFile> driver;  ///< none if no copy could be loaded
    int cudaVersion = 0;                           ///< as in 12040; 0 if unknown
    CUresult result = CUDA_SUCCESS;
    std::string error;       ///< the call that failed, and the driver's words
    bool wasLoaded = false;  ///< by the host program, before we came to it
    std::vector<Gpu> gpus;

    bool failed() const { return driver && result != CUDA_SUCCESS; }
};

/// Starts the first candidate that loads, and marks those before it that do not.
Contact makeContact(std::vector<DriverCandidate>& candidates, const support::Report& report);

}  // namespace anyfire::cuda
