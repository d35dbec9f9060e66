// OpenBLAS maps a large buffer for each of its threads and each caller. If the system refuses one,
// as it does near a ulimit -v, OpenBLAS asks again for ever. So we look for the room first.
#pragma once

#include <optional>
#include <string>

#include "support/library.hpp"

namespace anyfire::cpu {

/// Throws Failure(AFP_OUT_OF_MEMORY) if loading this file would start threads that have no room.
void requireRoomToLoad(const std::string& file);

/// Under a limit on memory, has OpenBLAS map buffers for up to `most` callers, and counts them.
/// Throws Failure(AFP_OUT_OF_MEMORY) if not even one fits.
std::optional<unsigned> reserveCallersBuffers(const support::Library& library, unsigned most);

}  // namespace anyfire::cpu
