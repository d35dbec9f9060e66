#include "system/root.hpp"

#include "system/environment.hpp"

namespace anyfire::system {

std::string rooted(std::string_view path) {
    return pathVariable("ANYFIRE_SYSTEM_ROOT").value_or("").append(path);
}

}  // namespace anyfire::system
