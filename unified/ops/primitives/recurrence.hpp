#pragma once

#include <functional>
#include <vector>

#include "ops/primitives/array.hpp"

namespace anyfire::ops {

/// The most outputs, and the most states, that a recurrence can have.
inline constexpr size_t maxRecurrenceOutputs = AFP_MAX_SINKS;
inline constexpr size_t maxRecurrenceStates = 64;

struct StepResult {
    std::vector<Array> states;  // each of the type of the one it replaces
    std::vector<Array> outputs;
};

/// Gets the states and one slice of each input, and may only do elementwise work on them.
using RecurrenceStep =
    std::function<StepResult(const std::vector<Array>& states, const std::vector<Array>& inputs)>;

/// At once: calls `step` a single time to trace it, then runs it along `dim` in one program, and
/// gives its outputs at every step. Initial states have extent 1 along `dim`; they, the inputs and
/// whatever else the step reads broadcast together. Fails with AF_ERR_NOT_SUPPORTED if the step
/// does not fit a program (see the AFP_MAX limits).
std::vector<Array> recur(const RecurrenceStep& step, const std::vector<Array>& initial,
                         const std::vector<Array>& inputs, int dim);

}  // namespace anyfire::ops
