// dlopen dies of SIGBUS on a file that is cut short, so such files are looked for first.
#pragma once

#include <optional>
#include <string>

namespace anyfire::system {

/// "<file>: <what is wrong>", if this library or one that it would bring in is damaged.
std::optional<std::string> findDamage(const std::string& path);

}  // namespace anyfire::system
