#include "system/files.hpp"

#include <fcntl.h>
#include <glob.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "system/text.hpp"

namespace anyfire::system {

namespace fs = std::filesystem;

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

}  // namespace anyfire::system
