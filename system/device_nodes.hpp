// The files under /dev through which a driver reaches a GPU.
#pragma once

#include <string>

#include "system/strings.hpp"

namespace anyfire::system {

struct DeviceNode {
    std::string path;
    int error = 0;  ///< what opening it for reading and writing gave; 0 if it opened
    unsigned groupId = 0;
    std::string group;
    bool groupMayUse = false;
};

/// Opening a node can wake its GPU, so do this only once a driver has failed.
DeviceNode tryDeviceNode(const std::string& path);

/// The paths in a folder such as "/dev" whose names are `stem` and a number.
Strings numberedNodes(const std::string& folder, const std::string& stem);

}  // namespace anyfire::system
