// ANYFIRE_TRACE, and ArrayFire's AF_TRACE: one line on stderr for each event, as it happens.
#pragma once

#include <string>
#include <string_view>

#include "system/text.hpp"

namespace anyfire {

enum class Topic : unsigned { Load = 1, Compile = 2, Launch = 4, Memory = 8 };

struct TraceSetting {
    unsigned topics = 0;
    std::string unknownWord;
};

/// Reads a list such as "load,compile", "all" or ArrayFire's "jit,mem".
TraceSetting parseTraceSetting(std::string_view setting);

unsigned readTracedTopics();

void writeTrace(Topic topic, const std::string& line);

inline bool tracing(Topic topic) {
    static const unsigned topics = readTracedTopics();
    return (topics & static_cast<unsigned>(topic)) != 0;
}

/// Formats nothing unless the topic is on. Guard arguments that are costly to make with tracing().
template <class... Arguments>
void trace(Topic topic, fmt::format_string<const Arguments&...> format,
           const Arguments&... arguments) {
    if (tracing(topic)) [[unlikely]] {
        writeTrace(topic, formatText(format, fmt::make_format_args(arguments...)));
    }
}

}  // namespace anyfire
