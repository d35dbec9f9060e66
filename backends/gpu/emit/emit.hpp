// From a form to kernel source.
#pragma once

#include "gpu/device.hpp"
#include "gpu/plan/form.hpp"

namespace anyfire::gpu {

class Body;

/// The kernel takes each buffer (OpenCL only), then the parameters, then scratch memory if groups
/// are joined through it, then the arrival counters or the phase. The parameters are where each
/// access starts (on CUDA, as an address), the scalars, and the numbers.
std::string emit(const Form& form, const Traits& traits);

const char* entryName(Schedule schedule);

// Each writes the body of one schedule.
void emitMap(Body& body);
void emitTranspose(Body& body);
void emitReduce(Body& body);
void emitScan(Body& body);
void emitCarry(Body& body);
void emitBins(Body& body);

}  // namespace anyfire::gpu
