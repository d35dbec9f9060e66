#include "system/device_nodes.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>

#include "system/files.hpp"
#include "system/ownership.hpp"
#include "system/root.hpp"

namespace anyfire::system {

DeviceNode tryDeviceNode(const std::string& path) {
    const Descriptor file(open(path.c_str(), O_RDWR | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
    DeviceNode node{.path = path, .error = file ? 0 : errno};
    struct stat facts {};
    if (stat(path.c_str(), &facts) == 0) {
        node.groupId = facts.st_gid;
        node.group = groupName(facts.st_gid);
        node.groupMayUse = (facts.st_mode & S_IRGRP) != 0 && (facts.st_mode & S_IWGRP) != 0;
    }
    return node;
}

Strings numberedNodes(const std::string& folder, const std::string& stem) {
    Strings paths;
    for (const std::string& name : listDirectory(rooted(folder))) {
        if (name.starts_with(stem) && parseInteger(name.substr(stem.size()))) {
            paths.push_back(joinPath(rooted(folder), name));
        }
    }
    return paths;
}

}  // namespace anyfire::system
