// Every C function that returns an af_err, in a form that can be called with any arguments.
#pragma once

#include <af/defines.h>

#include <cstdint>
#include <string>
#include <vector>

namespace anyfire::test {

/// A number, or a pointer's address.
using Argument = int64_t;
using Arguments = std::vector<Argument>;

inline Argument address(const void* pointer) { return reinterpret_cast<Argument>(pointer); }

struct Parameter {
    std::string type;  // as the header spells it
    std::string name;

    bool isPointer() const { return type.back() == '*'; }
    bool isOutput() const { return isPointer() && !type.starts_with("const"); }
    bool isEnum = false;
    bool isInteger = false;
    Argument largest = 0;  // of an integer
};

struct EntryPoint {
    std::string name;
    std::vector<Parameter> parameters;
    void (*function)() = nullptr;
    af_err (*caller)(void (*function)(), const Arguments& arguments) = nullptr;

    af_err call(const Arguments& arguments) const { return caller(function, arguments); }
};

const std::vector<EntryPoint>& entryPoints();

}  // namespace anyfire::test
