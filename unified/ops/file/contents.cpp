#include "ops/file/contents.hpp"

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include "common/fork_safe_mutex.hpp"

namespace anyfire::ops::file {
namespace {

/// Fewer are quick to walk, and could be written anew within one tick of the file system's clock.
constexpr int fewestRemembered = 64;
constexpr size_t mostBytesRemembered = size_t{128} << 20;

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

void Contents::add(Record record) {
    constexpr size_t mapEntryBytes = 72;
    footprint_ += sizeof(Record) + mapEntryBytes + 2 * record.key.size();
    firstWithKey_.try_emplace(record.key, count());
    records_.push_back(std::move(record));
}

std::optional<int> Contents::indexOf(const std::string& key) const {
    const auto found = firstWithKey_.find(key);
    return found != firstWithKey_.end() ? std::optional(found->second) : std::nullopt;
}

int64_t Contents::end() const {
    return records_.empty() ? fileHeaderBytes
                            : records_.back().dataOffset + records_.back().bytes();
}

void remember(const struct stat& file, Contents contents) {
    if (contents.count() < fewestRemembered || contents.footprint() > mostBytesRemembered) {
        return;
    }
    const std::lock_guard lock(memory().mutex);
    auto& files = memory().files;
    const auto replaced =
        std::find_if(files.begin(), files.end() - 1,
                     [&](const Remembered& known) { return isSameFile(known.file, file); });
    *replaced = {file, std::move(contents)};
    std::rotate(files.begin(), replaced, replaced + 1);

    size_t bytes = 0;
    for (Remembered& known : files) {
        bytes += known.contents.footprint();
        if (bytes > mostBytesRemembered) {
            known = {};
        }
    }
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
