// Every backend that this process has heard of, by name and by id.
#pragma once

#include <anyfire/status.h>
#include <string>

#include "loader/backend.hpp"

namespace anyfire::loader {

/// Ids are single bits, so that they can be ORed; a backend's slot is its bit's place.
constexpr size_t backendSlots = 31;
inline size_t slotOf(af_backend id) { return __builtin_ctz(static_cast<unsigned>(id)); }

/// Ours, in the order in which they are preferred.
constexpr af_backend builtInBackends[] = {AF_BACKEND_CUDA, AF_BACKEND_OPENCL, AF_BACKEND_CPU};

/// Null if no backend has this id.
Backend* backendWithId(af_backend id);

/// Someone else's plugin gets its id here. Null if there is no file for it.
Backend* backendNamed(const std::string& name);

/// For a name that backendNamed() does not know.
Status absentStatus(const std::string& name);

/// Ours, then any others whose files are there.
std::vector<Backend*> installedBackends();

/// Adds to an unavailable CUDA's fixes that OpenCL drives the same GPUs, if it does.
/// A thorough look first runs a kernel there.
void suggestAlternative(Status& status, anyfire_depth depth);

void rescan();

}  // namespace anyfire::loader
