// What each operation means, in plain scalar code that shares nothing with the backends.
#pragma once

#include <anyfire/plugin/program.h>

#include <array>

#include "tests/programs/cases/element.hpp"

namespace anyfire::programs {

Element applyOperation(afp_op op, afp_type operandType, Element a, Element b, Element c);

Element castElement(afp_type from, afp_type to, Element element);

std::array<uint32_t, 4> philox(std::array<uint32_t, 4> counter, uint64_t key);

}  // namespace anyfire::programs
