#pragma once

#include <string>

namespace anyfire::cli {

enum class Colour { Bold = 1, Dim = 2, Red = 31, Green = 32, Yellow = 33 };

/// Plain, unless stdout is a terminal and NO_COLOR is unset.
std::string paint(Colour colour, const std::string& words);

std::string padded(std::string words, size_t width);

/// With the home folder as ~, so that a report can be shared.
std::string withoutHome(const std::string& words);

/// The same for a shell command, which must still work.
std::string commandWithoutHome(const std::string& command);

}  // namespace anyfire::cli
