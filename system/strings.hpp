// Text as people type it, and as they must be shown it. Nothing here depends on the locale.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace anyfire::system {

using Strings = std::vector<std::string>;

/// Without white space, or a byte order mark, at its ends.
std::string_view trim(std::string_view value);

/// Trimmed, and without a pair of quotes around it.
std::string_view unquote(std::string_view value);

std::string lowercase(std::string_view value);

inline bool contains(std::string_view value, std::string_view part) {
    return value.find(part) != std::string_view::npos;
}

/// Every piece between separators, as it stands, empty ones too.
Strings split(std::string_view value, std::string_view separators);

/// The pieces that are not empty once unquoted.
Strings splitList(std::string_view value, std::string_view separators);

std::string join(const Strings& parts, std::string_view separator);

/// Appends unless the list has it, and says whether it did.
bool addOnce(Strings& list, const std::string& value);

/// The whole of the unquoted text as a decimal number.
std::optional<int64_t> parseInteger(std::string_view value);

/// Orders "GLIBC_2.9" before "GLIBC_2.34": runs of digits compare as numbers.
bool versionLess(const std::string& left, const std::string& right);

/// Valid UTF-8 on one line: control characters and stray bytes are written as \r or \xNN.
std::string printable(std::string_view value);

/// The longest start of valid UTF-8 that fits, never cut inside a character.
std::string_view clip(std::string_view value, size_t bytes);

/// One shell word that stands for exactly this text; plain words are left as they are.
std::string shellQuote(std::string_view value);

/// The command that puts a folder first in a search path, leaving no empty entry if it was unset.
std::string prependCommand(std::string_view variable, std::string_view directory);

/// strerror's words, from any thread.
std::string errorText(int code);

}  // namespace anyfire::system
