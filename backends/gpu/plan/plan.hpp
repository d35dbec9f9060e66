// From a program and a device to a kernel's form, its numbers and its grid.
#pragma once

#include "gpu/device.hpp"
#include "gpu/plan/census.hpp"

namespace anyfire::gpu {

/// Which of a launch's buffers start on a whole pack.
enum class Alignment { All, WritesOnly, None };
constexpr size_t alignmentCount = 3;

constexpr size_t largestParameterBytes = 4096;

struct Plan {
    /// Refers to the program's values, sinks and buffer types.
    Form form;
    /// The numbers, packed as the kernel reads them.
    std::vector<uint64_t> numberWords;
    size_t parameterBytes = 0;
    size_t scratchBytes = 0;
    size_t sharedBytes = 0;
    int64_t groups = 1;
    /// For Joining::SecondLaunch.
    int64_t secondGroups = 0;
};

Plan makePlan(const afp_program& program, const Traits& traits, Alignment alignment);

/// False if the device cannot run the program, or would run its stages faster one by one.
bool isWorthRunning(const afp_program& program, const Traits& traits);

}  // namespace anyfire::gpu
