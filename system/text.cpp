#define FMT_HEADER_ONLY
#include "system/text.hpp"

#include <fmt/format.h>

namespace anyfire {

std::string formatText(fmt::string_view format, fmt::format_args arguments) {
    return fmt::vformat(format, arguments);
}

}  // namespace anyfire
