#pragma once

#include "cpu/program/plan.hpp"

namespace anyfire::cpu {

/// Fills in the passes and the frame of a plan that has its schedule and its parts.
void lower(const afp_program& program, Plan& plan);

}  // namespace anyfire::cpu
