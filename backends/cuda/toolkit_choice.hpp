// Which of the machine's CUDA installs suits the driver and the GPUs.
#pragma once

#include <optional>

#include "cuda/contact.hpp"
#include "cuda/nvrtc.hpp"

namespace anyfire::cuda {

inline constexpr int oldestSupportedCuda = 12;

enum class ToolkitFlaw {
    None,
    NoNvrtc,
    TooOld,
    NewerThanDriver,
    Untrusted,
    Damaged,
    NoBuiltins,
    GpusTooOld
};

struct ToolkitCandidate {
    system::CudaInstall install;
    ToolkitFlaw flaw = ToolkitFlaw::None;
    std::string reason;  ///< why it was not chosen
    /// For each GPU; none for one that is too old for this compiler.
    std::vector<std::optional<Target>> targets;

    /// "CUDA 13.0 in /opt/cuda (a usual place)", and the reason.
    std::string describe() const;
};

struct ToolkitChoice {
    std::optional<ToolkitCandidate> chosen;
    std::vector<ToolkitCandidate> others;
    system::Strings emptyPlaces;

    /// The first of the others that has this flaw, or null.
    const ToolkitCandidate* withFlaw(ToolkitFlaw flaw) const;
};

/// Loads an NVRTC only where its files leave a doubt.
ToolkitChoice chooseToolkit(const Contact& contact, const support::Report& report);

/// The newest major release of CUDA that the driver runs; 0 if nothing tells.
int cudaMajorOf(const Contact& contact);

}  // namespace anyfire::cuda
