// Every look at /proc, /sys, /dev, /etc, /usr and /opt goes through here, so that a test can stand
// a tree of its own in for the machine.
#pragma once

#include <string>
#include <string_view>

namespace anyfire::system {

/// An absolute path, under $ANYFIRE_SYSTEM_ROOT if that is set.
std::string rooted(std::string_view path);

}  // namespace anyfire::system
