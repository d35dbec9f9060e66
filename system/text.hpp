#pragma once

#include <fmt/core.h>

#include <string>

namespace anyfire {

std::string formatText(fmt::string_view format, fmt::format_args arguments);

/// fmt::format, whatever the locale. Use this and not fmt's own, which is not linked.
template <class... Arguments>
std::string text(fmt::format_string<const Arguments&...> format, const Arguments&... arguments) {
    return formatText(format, fmt::make_format_args(arguments...));
}

}  // namespace anyfire
