#pragma once

#include <cstddef>
#include <cstdint>

namespace anyfire::cpu {

/// Ascending, in place, on this thread.
void quicksort(uint32_t* keys, size_t count);
void quicksort(uint64_t* keys, size_t count);

}  // namespace anyfire::cpu
