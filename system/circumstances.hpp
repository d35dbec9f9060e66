// What sets this process apart from an ordinary one.
#pragma once

#include "system/strings.hpp"

namespace anyfire::system {

/// "NAME=value" for each variable that steers AnyFire, a GPU stack or the dynamic loader, sorted.
/// Names that suggest a secret are left out.
Strings relevantVariables();

/// A line for each tight limit, privilege, sandbox or full scratch folder.
Strings unusualCircumstances();

/// A limit on memory, files or processes that is low enough to break a sound driver.
struct TightLimit {
    std::string words;
    std::string fix;
    Strings symptoms;  ///< in lower case: what errors say when it is reached
};

std::vector<TightLimit> tightLimits();

}  // namespace anyfire::system
