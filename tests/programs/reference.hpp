#pragma once

#include "tests/programs/cases/case.hpp"

namespace anyfire::programs {

/// The case's buffers after its program, run one point at a time as program.h describes it.
std::vector<Buffer> interpret(const Case& test);

}  // namespace anyfire::programs
