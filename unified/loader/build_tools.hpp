#pragma once

#include <anyfire/status_data.hpp>

namespace anyfire::loader {

/// AnyFire needs no nvcc, but people who build CUDA extensions do. Adds it, its headers and its
/// host compiler as components, and a warning for each thing that they disagree with.
void inspectBuildTools(Status& status);

}  // namespace anyfire::loader
