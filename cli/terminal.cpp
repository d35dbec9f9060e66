#include "terminal.hpp"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <string_view>

namespace anyfire::cli {
namespace {

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

bool isInName(char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) || (letter & 0x80) != 0 ||
           std::string_view("_-.+").find(letter) != std::string_view::npos;
}

/// A shell expands ~ neither inside quotes nor just before one.
const char* homeForShell(bool quoted, char next) {
    if (quoted) {
        return "'\"$HOME\"'";
    }
    return next == '"' ? "\"$HOME\"" : "~";
}

std::string replaceHome(const std::string& words, bool isCommand) {
    std::string home = variable("HOME");
    home.erase(home.find_last_not_of('/') + 1);
    std::string result;
    bool quoted = false;
    for (size_t i = 0; i < words.size();) {
        const size_t end = i + home.size();
        if (!home.empty() && words.compare(i, home.size(), home) == 0 &&
            (i == 0 || !isInName(words[i - 1])) && (end == words.size() || !isInName(words[end]))) {
            result += isCommand ? homeForShell(quoted, words[end]) : "~";
            i = end;
        } else {
            quoted ^= words[i] == '\'';
            result += words[i++];
        }
    }
    return result;
}

}  // namespace

std::string paint(Colour colour, const std::string& words) {
    static const bool coloured =
        isatty(STDOUT_FILENO) && variable("NO_COLOR").empty() && variable("TERM") != "dumb";
    return coloured ? "\033[" + std::to_string(static_cast<int>(colour)) + "m" + words + "\033[0m"
                    : words;
}

std::string padded(std::string words, size_t width) {
    words.resize(std::max(width, words.size()), ' ');
    return words;
}

std::string withoutHome(const std::string& words) { return replaceHome(words, false); }

std::string commandWithoutHome(const std::string& command) { return replaceHome(command, true); }

}  // namespace anyfire::cli
