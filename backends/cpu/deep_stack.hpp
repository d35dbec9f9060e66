// For library calls that need more stack than a program's threads may have.
#pragma once

#include <cstddef>
#include <functional>

namespace anyfire::cpu {

/// Runs `body`, which must not throw, with this much stack: on a new thread if ours has less left.
void withStack(size_t bytes, std::function<void()> body);

}  // namespace anyfire::cpu
