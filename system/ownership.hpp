// Who owns a file, and who could replace it.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "system/strings.hpp"

namespace anyfire::system {

/// Its number, if it has no name.
std::string groupName(gid_t id);

/// "owner:group, mode 0640".
std::string describeOwnership(const std::string& path);

/// The folders above the file, and the file itself, through which any user could replace it.
Strings placesOpenToAnyone(const std::string& path);
/// The outermost of them.
std::optional<std::string> writableByAnyone(const std::string& path);

/// Makes the folder, for this user alone, if it is not there. Gives the reason if it cannot be
/// made, or if another user could put files in it.
std::optional<std::string> makePrivateDirectory(const std::string& path);

}  // namespace anyfire::system
