#include "ops/file/contents.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include "common/fork_safe_mutex.hpp"

namespace anyfire::ops::file {
namespace {

/// Fewer are quick to walk, and could be written anew within one tick of the file system's clock.
constexpr size_t fewestRemembered = 64;

struct Remembered {
    struct stat file {};
    Contents contents;
};

struct Memory {
    ForkSafeMutex mutex;
    /// The latest first.
    std::array<Remembered, 8> files;
};

Memory& memory() {
    static auto* const all = new Memory;  // Programs save arrays during exit too.
    return *all;
}

bool isSameFile(const struct stat& a, const struct stat& b) {
    return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool isUnchanged(const struct stat& a, const struct stat& b) {
    return a.st_size == b.st_size && a.st_ctim.tv_sec == b.st_ctim.tv_sec &&
           a.st_ctim.tv_nsec == b.st_ctim.tv_nsec;
}

}  // namespace

void remember(const struct stat& file, Contents contents) {
    if (contents.records.size() < fewestRemembered) {
        return;
    }
    const std::lock_guard lock(memory().mutex);
    auto& files = memory().files;
    const auto replaced =
        std::find_if(files.begin(), files.end() - 1,
                     [&](const Remembered& known) { return isSameFile(known.file, file); });
    *replaced = {file, std::move(contents)};
    std::rotate(files.begin(), replaced, replaced + 1);
}

Contents recall(const struct stat& file) {
    const std::lock_guard lock(memory().mutex);
    for (Remembered& known : memory().files) {
        if (isSameFile(known.file, file) && isUnchanged(known.file, file)) {
            return std::exchange(known.contents, {});
        }
    }
    return {};
}

}  // namespace anyfire::ops::file
