#include "system/strings.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <system_error>

#include "system/text.hpp"

namespace anyfire::system {
namespace {

bool continuesCharacter(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

/// The length of the first character if it is well-formed UTF-8 and no control character, else 0.
size_t printableLength(std::string_view value) {
    const auto lead = static_cast<unsigned char>(value[0]);
    if (lead < 0x80) {
        return lead >= 0x20 && lead != 0x7f ? 1 : 0;
    }
    const size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc0 || lead > 0xf4 || value.size() < length) {
        return 0;
    }
    uint32_t code = lead & (0x7fu >> length);
    for (size_t i = 1; i < length; ++i) {
        if (!continuesCharacter(value[i])) {
            return 0;
        }
        code = code << 6 | (value[i] & 0x3f);
    }
    constexpr uint32_t smallest[] = {0, 0, 0xa0, 0x800, 0x10000};
    const bool surrogate = code >= 0xd800 && code <= 0xdfff;
    return code >= smallest[length] && code <= 0x10ffff && !surrogate ? length : 0;
}

/// As printable(), with a backslash also put before each of `special`.
std::string escape(std::string_view value, std::string_view special) {
    std::string result;
    while (!value.empty()) {
        const size_t length = printableLength(value);
        if (length > 0) {
            if (special.find(value[0]) != std::string_view::npos) {
                result += '\\';
            }
            result += value.substr(0, length);
        } else if (value[0] == '\r') {
            result += "\\r";
        } else if (value[0] == '\n') {
            result += "\\n";
        } else if (value[0] == '\t') {
            result += "\\t";
        } else {
            result += text("\\x{:02x}", static_cast<unsigned char>(value[0]));
        }
        value.remove_prefix(std::max<size_t>(length, 1));
    }
    return result;
}

}  // namespace

std::string_view trim(std::string_view value) {
    constexpr std::string_view byteOrderMark = "\xef\xbb\xbf";
    constexpr std::string_view space = " \t\r\n\v\f";
    if (value.starts_with(byteOrderMark)) {
        value.remove_prefix(byteOrderMark.size());
    }
    const size_t first = value.find_first_not_of(space);
    if (first == std::string_view::npos) {
        return {};
    }
    return value.substr(first, value.find_last_not_of(space) - first + 1);
}

std::string_view unquote(std::string_view value) {
    value = trim(value);
    if (value.size() >= 2 && (value[0] == '"' || value[0] == '\'') &&
        value.find(value[0], 1) == value.size() - 1) {
        return trim(value.substr(1, value.size() - 2));
    }
    return value;
}

std::string lowercase(std::string_view value) {
    std::string result(value);
    for (char& letter : result) {
        if (letter >= 'A' && letter <= 'Z') {
            letter = static_cast<char>(letter - 'A' + 'a');
        }
    }
    return result;
}

Strings split(std::string_view value, std::string_view separators) {
    Strings pieces;
    for (;;) {
        const size_t end = value.find_first_of(separators);
        pieces.emplace_back(value.substr(0, end));
        if (end == std::string_view::npos) {
            return pieces;
        }
        value.remove_prefix(end + 1);
    }
}

Strings splitList(std::string_view value, std::string_view separators) {
    Strings items;
    for (const std::string& piece : split(value, separators)) {
        if (const std::string_view item = unquote(piece); !item.empty()) {
            items.emplace_back(item);
        }
    }
    return items;
}

std::string join(const Strings& parts, std::string_view separator) {
    std::string result;
    for (size_t i = 0; i < parts.size(); ++i) {
        result += i > 0 ? separator : "";
        result += parts[i];
    }
    return result;
}

bool addOnce(Strings& list, const std::string& value) {
    if (std::find(list.begin(), list.end(), value) != list.end()) {
        return false;
    }
    list.push_back(value);
    return true;
}

std::optional<int64_t> parseInteger(std::string_view value) {
    value = unquote(value);
    int64_t number = 0;
    const char* end = value.data() + value.size();
    const std::from_chars_result result = std::from_chars(value.data(), end, number);
    if (result.ec != std::errc() || result.ptr != end) {
        return std::nullopt;
    }
    return number;
}

bool versionLess(const std::string& left, const std::string& right) {
    return strverscmp(left.c_str(), right.c_str()) < 0;
}

std::string printable(std::string_view value) { return escape(value, ""); }

std::string_view clip(std::string_view value, size_t bytes) {
    while (bytes > 0 && bytes < value.size() && continuesCharacter(value[bytes])) {
        --bytes;
    }
    return value.substr(0, bytes);
}

std::string shellQuote(std::string_view value) {
    constexpr std::string_view plain =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,@%=";
    if (!value.empty() && value.find_first_not_of(plain) == std::string_view::npos) {
        return std::string(value);
    }
    if (printable(value) != value) {
        return "$'" + escape(value, "\\'") + "'";
    }
    return "'" + join(split(value, "'"), "'\\''") + "'";
}

std::string prependCommand(std::string_view variable, std::string_view directory) {
    return text("export {0}={1}\"${{{0}:+:${0}}}\"", variable, shellQuote(directory));
}

std::string errorText(int code) { return std::generic_category().message(code); }

}  // namespace anyfire::system
