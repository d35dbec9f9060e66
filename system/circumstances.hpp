// What sets this process apart from an ordinary one.
#pragma once

#include "system/strings.hpp"

namespace anyfire::system {

/// "NAME=value" for each variable that steers AnyFire, a GPU stack or the dynamic loader, sorted.
/// Names that suggest a secret are left out.
Strings relevantVariables();

/// A line for each tight limit, privilege, sandbox or full scratch folder.
Strings unusualCircumstances();

/// Whether a limit on memory, files or processes is low enough to break a sound driver.
bool tightlyLimited();

}  // namespace anyfire::system
