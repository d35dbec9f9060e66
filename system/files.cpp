#include "system/files.hpp"

#include <fcntl.h>
#include <glob.h>
#include <grp.h>
#include <pwd.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "system/text.hpp"

namespace anyfire::system {
namespace {

namespace fs = std::filesystem;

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

Descriptor::~Descriptor() {
    if (number_ >= 0) {
        close(number_);
    }
}

std::string joinPath(std::string_view directory, std::string_view name) {
    return text("{}{}{}", directory, directory.ends_with('/') ? "" : "/", name);
}

std::string parentOf(std::string_view path) {
    const fs::path parent = fs::path(path).parent_path();
    return parent.empty() ? "." : parent.string();
}

std::string fileNameOf(std::string_view path) { return fs::path(path).filename(); }

std::string absolutePath(const std::string& path) {
    std::error_code error;
    const fs::path absolute = fs::absolute(path, error);
    return error ? path : absolute.string();
}

std::string realPath(const std::string& path) {
    std::error_code error;
    const fs::path real = fs::canonical(path, error);
    return error ? path : real.string();
}

std::string endOfLinks(const std::string& path) {
    constexpr int mostLinks = 40;  // as the kernel follows
    fs::path end = path;
    std::error_code error;
    for (int link = 0; link < mostLinks && fs::is_symlink(end, error); ++link) {
        end = end.parent_path() / fs::read_symlink(end, error);
    }
    return end.string();
}

bool exists(const std::string& path) {
    struct stat facts {};
    return stat(path.c_str(), &facts) == 0;
}

bool isDirectory(const std::string& path) {
    struct stat facts {};
    return stat(path.c_str(), &facts) == 0 && S_ISDIR(facts.st_mode);
}

Strings listDirectory(const std::string& path) {
    Strings names;
    std::error_code error;
    for (fs::directory_iterator entry(path, error), end; !error && entry != end;
         entry.increment(error)) {
        names.push_back(entry->path().filename());
    }
    std::sort(names.begin(), names.end());
    return names;
}

Strings matchPaths(const std::string& pattern) {
    glob_t matches{};
    Strings paths;
    if (glob(pattern.c_str(), GLOB_NOSORT, nullptr, &matches) == 0) {
        paths.assign(matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
    }
    globfree(&matches);
    std::sort(paths.begin(), paths.end());
    return paths;
}

std::optional<std::string> readStart(const std::string& path, size_t limit) {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
    struct stat facts {};
    if (!file || fstat(file.get(), &facts) != 0 || !S_ISREG(facts.st_mode)) {
        return std::nullopt;
    }
    std::string bytes;
    char block[16384];
    while (bytes.size() < limit) {
        const size_t wanted = std::min(sizeof block, limit - bytes.size());
        const ssize_t count = TEMP_FAILURE_RETRY(read(file.get(), block, wanted));
        if (count < 0) {
            return std::nullopt;
        }
        if (count == 0) {
            break;
        }
        bytes.append(block, count);
    }
    return bytes;
}

std::optional<std::string> readFile(const std::string& path, size_t limit) {
    std::optional<std::string> bytes = readStart(path, limit < SIZE_MAX ? limit + 1 : limit);
    if (bytes && bytes->size() > limit) {
        bytes.reset();
    }
    return bytes;
}

bool writeAll(int descriptor, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t count = TEMP_FAILURE_RETRY(write(descriptor, bytes.data(), bytes.size()));
        if (count < 0) {
            return false;
        }
        bytes.remove_prefix(count);
    }
    return true;
}

int replaceFile(const std::string& path, std::string_view bytes) {
    // Writing past this limit would kill the process.
    if (rlimit size{}; getrlimit(RLIMIT_FSIZE, &size) == 0 && bytes.size() > size.rlim_cur) {
        return EFBIG;
    }
    std::string draft = path + ".tmpXXXXXX";
    const Descriptor file(mkostemp(draft.data(), O_CLOEXEC));
    if (!file) {
        return errno;
    }
    if (writeAll(file.get(), bytes) && rename(draft.c_str(), path.c_str()) == 0) {
        return 0;
    }
    const int error = errno;
    unlink(draft.c_str());
    return error;
}

std::string fileIdentity(const std::string& path) {
    struct stat facts {};
    if (stat(path.c_str(), &facts) != 0) {
        return text("error {}", errno);
    }
    return text("{}:{} {} {}.{} {:o} {}:{}", facts.st_dev, facts.st_ino, facts.st_size,
                facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec, facts.st_mode, facts.st_uid,
                facts.st_gid);
}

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
