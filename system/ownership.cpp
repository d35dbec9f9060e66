#include "system/ownership.hpp"

#include <grp.h>
#include <pwd.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "system/files.hpp"
#include "system/text.hpp"

namespace anyfire::system {
namespace {

constexpr size_t accountBytes = 16384;

std::string userName(uid_t user) {
    char storage[accountBytes];
    passwd entry{};
    passwd* found = nullptr;
    getpwuid_r(user, &entry, storage, sizeof storage, &found);
    return found ? found->pw_name : std::to_string(user);
}

/// Gives 0 or errno.
int makeDirectories(const std::string& path) {
    if (isDirectory(path)) {
        return 0;
    }
    if (const std::string parent = parentOf(path); parent != path && !exists(parent)) {
        if (const int error = makeDirectories(parent)) {
            return error;
        }
    }
    return mkdir(path.c_str(), S_IRWXU) == 0 || (errno == EEXIST && isDirectory(path)) ? 0 : errno;
}

}  // namespace

std::string groupName(gid_t id) {
    char storage[accountBytes];
    group entry{};
    group* found = nullptr;
    getgrgid_r(id, &entry, storage, sizeof storage, &found);
    return found ? found->gr_name : std::to_string(id);
}

std::string describeOwnership(const std::string& path) {
    struct stat facts {};
    if (stat(path.c_str(), &facts) != 0) {
        return errorText(errno);
    }
    return text("{}:{}, mode {:04o}", userName(facts.st_uid), groupName(facts.st_gid),
                facts.st_mode & ALLPERMS);
}

Strings placesOpenToAnyone(const std::string& path) {
    Strings places;
    // The name as given and the file that it leads to can each be swapped.
    for (const std::string& start : {absolutePath(path), realPath(path)}) {
        // A sticky folder such as /tmp protects what is in it, but anyone can add a library there.
        const std::string holder = isDirectory(start) ? start : parentOf(start);
        Strings open;
        for (std::string place = start; place != parentOf(place); place = parentOf(place)) {
            struct stat facts {};
            if (stat(place.c_str(), &facts) != 0) {
                continue;
            }
            if (S_ISDIR(facts.st_mode) && !(facts.st_mode & (S_IXGRP | S_IXOTH))) {
                open.clear();  // Others cannot get past this folder to what is open below it.
            }
            if ((facts.st_mode & S_IWOTH) && (place == holder || !(facts.st_mode & S_ISVTX))) {
                open.insert(open.begin(), place);
            }
        }
        for (const std::string& place : open) {
            addOnce(places, place);
        }
    }
    return places;
}

std::optional<std::string> writableByAnyone(const std::string& path) {
    const Strings places = placesOpenToAnyone(path);
    return places.empty() ? std::nullopt : std::optional(places.front());
}

std::optional<std::string> makePrivateDirectory(const std::string& path) {
    if (path.empty()) {
        return "there is no home folder";
    }
    struct stat facts {};
    if (const int error = makeDirectories(path)) {
        return errorText(error);
    }
    if (stat(path.c_str(), &facts) != 0) {
        return errorText(errno);
    }
    // A group that is the user's own has the user's number, and its members are the user alone.
    const bool openToGroup = (facts.st_mode & S_IWGRP) && facts.st_gid != facts.st_uid;
    if (facts.st_uid != geteuid() || openToGroup || (facts.st_mode & S_IWOTH)) {
        return text("another user can write to it ({})", describeOwnership(path));
    }
    if (const auto open = writableByAnyone(path)) {
        return text("any user can write to {}", *open);
    }
    return std::nullopt;
}

}  // namespace anyfire::system
