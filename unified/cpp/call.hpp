// Calling the C API: arrays go in as handles, results come back as values, failures are thrown.
#pragma once

#include <af/array.h>

#include <string>
#include <utility>

namespace anyfire::cpp {

[[noreturn]] void throwLastError(af_err code);

[[noreturn]] inline void fail(af_err code, const std::string& message) {
    throw af::exception(code, message.c_str());
}

inline af_array toC(const af::array& in) { return in.get(); }

template <typename T>
const T& toC(const T& value) {
    return value;
}

template <typename Function, typename... Args>
void call(Function function, const Args&... args) {
    if (const af_err code = function(toC(args)...); code != AF_SUCCESS) {
        throwLastError(code);
    }
}

// For a function whose first parameter receives its result.
template <typename Result, typename... Params, typename... Args>
Result ask(af_err (*function)(Result*, Params...), const Args&... args) {
    Result result{};
    call(function, &result, args...);
    return result;
}

template <typename Function, typename... Args>
af::array make(Function function, const Args&... args) {
    return af::array(ask(function, args...));
}

// The outputs change only after the call succeeds, so they may also be inputs.
template <typename Function, typename... Args>
void makeTwo(af::array& first, af::array& second, Function function, const Args&... args) {
    af_array results[2] = {};
    call(function, &results[0], &results[1], args...);
    first.set(results[0]);
    second.set(results[1]);
}

template <typename Function, typename... Args>
void makeThree(af::array& first, af::array& second, af::array& third, Function function,
               const Args&... args) {
    af_array results[3] = {};
    call(function, &results[0], &results[1], &results[2], args...);
    first.set(results[0]);
    second.set(results[1]);
    third.set(results[2]);
}

// A negative `dim` stands for the first dimension longer than 1.
template <typename Integer>
Integer resolveDim(Integer dim, const af::array& in) {
    if (dim >= 0) {
        return dim;
    }
    const af::dim4 shape = in.dims();
    for (Integer candidate = 0; candidate < AF_MAX_DIMS; ++candidate) {
        if (shape[candidate] > 1) {
            return candidate;
        }
    }
    return 0;
}

}  // namespace anyfire::cpp
