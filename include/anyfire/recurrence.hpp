// anyfire/recurrence.h for C++.
#ifndef ANYFIRE_RECURRENCE_HPP
#define ANYFIRE_RECURRENCE_HPP

#include <af/array.h>
#include <anyfire/recurrence.h>

#include <anyfire/check.hpp>
#include <exception>
#include <functional>
#include <vector>

namespace anyfire {

using Arrays = std::vector<af::array>;

namespace detail {

/// Calls a C++ step from C, keeping what it throws for the caller.
struct StepCall {
    std::function<Arrays(const Arrays&, const Arrays&)> step;
    size_t stateCount;
    size_t inputCount;
    std::exception_ptr thrown;

    static Arrays retain(const af_array* handles, size_t count) {
        Arrays arrays;
        for (size_t i = 0; i < count; ++i) {
            af_array copy = nullptr;
            check(af_retain_array(&copy, handles[i]));
            arrays.push_back(af::array(copy));
        }
        return arrays;
    }

    static af_err invoke(af_array* next, const af_array* states, const af_array* inputs,
                         void* context) {
        StepCall& call = *static_cast<StepCall*>(context);
        try {
            const Arrays results =
                call.step(retain(states, call.stateCount), retain(inputs, call.inputCount));
            if (results.size() != call.stateCount) {
                throw af::exception(AF_ERR_ARG, "recur: the step must give one array per state");
            }
            for (size_t i = 0; i < results.size(); ++i) {
                check(af_retain_array(&next[i], results[i].get()));
            }
            return AF_SUCCESS;
        } catch (...) {
            call.thrown = std::current_exception();
            return AF_ERR_UNKNOWN;
        }
    }
};

inline std::vector<af_array> handlesOf(const Arrays& arrays) {
    std::vector<af_array> handles;
    for (const af::array& array : arrays) {
        handles.push_back(array.get());
    }
    return handles;
}

}  // namespace detail

/// Several states: `step(states, inputs)` gives the next states. The result holds each state after
/// every step along `dim`.
template <class Step>
Arrays recur(Step step, const Arrays& initial, const Arrays& inputs, int dim) {
    detail::StepCall call{step, initial.size(), inputs.size(), nullptr};
    std::vector<af_array> out(initial.size());
    const af_err code =
        anyfire_recur(out.data(), &detail::StepCall::invoke, &call,
                      detail::handlesOf(initial).data(), static_cast<unsigned>(initial.size()),
                      detail::handlesOf(inputs).data(), static_cast<unsigned>(inputs.size()), dim);
    if (call.thrown) {
        std::rethrow_exception(call.thrown);
    }
    detail::check(code);
    return Arrays(out.begin(), out.end());
}

/// One state: `step(state, inputs)` gives the next.
template <class Step>
af::array recur(Step step, const af::array& initial, const Arrays& inputs, int dim) {
    const auto stepOfList = [&](const Arrays& states, const Arrays& slices) {
        return Arrays(1, step(states[0], slices));
    };
    return recur(stepOfList, Arrays(1, initial), inputs, dim)[0];
}

}  // namespace anyfire

#endif
