// "cuda", "opencl:1" or "cuda,cpu", from ANYFIRE_BACKEND or from a call.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "loader/probe.hpp"

namespace anyfire::loader {

struct Wish {
    std::string backend;  ///< empty for "auto"
    int device = anyDevice;
};

/// A name becomes part of a path, so it may hold no slash or dot.
bool isBackendName(std::string_view name);

/// At least one wish. Fails with AF_ERR_ARG, naming `source`, if the text is malformed.
std::vector<Wish> parseChoice(std::string_view source, std::string_view choice);

/// As parseChoice(), where exactly one backend must be named.
Wish parseWish(std::string_view source, std::string_view choice);

}  // namespace anyfire::loader
