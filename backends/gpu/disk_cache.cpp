#include "gpu/disk_cache.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "gpu/digest.hpp"
#include "system/files.hpp"
#include "system/ownership.hpp"
#include "system/trace.hpp"

namespace anyfire::gpu {
namespace {

// An entry is the digest of the rest, then its own name, then the binary.
constexpr std::string_view extension = ".anyfire-kernel";
constexpr size_t nameDigits = 32;
constexpr size_t largestEntry = size_t{64} << 20;

// Measuring the folder takes a call for each file, so it is done about this often per filling.
constexpr uint64_t trimsPerCapacity = 64;

std::string nameOf(const Digest& key) {
    return text("{:016x}{:016x}{}", key.high, key.low, extension);
}

bool isEntry(const std::string& name) {
    return name.size() == nameDigits + extension.size() && name.ends_with(extension);
}

// Also true of the draft that a killed writer left. The folder may hold the user's own files.
bool isOurs(const std::string& name) { return name.find(extension) == nameDigits; }

// The owner is asked of the open file, so that nobody can swap in another after the check.
std::optional<std::string> readOwnFile(const std::string& path) {
    const system::Descriptor file(
        open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
    struct stat facts {};
    if (!file || fstat(file.get(), &facts) != 0 || !S_ISREG(facts.st_mode) ||
        facts.st_uid != geteuid() || (facts.st_mode & (S_IWGRP | S_IWOTH)) != 0 ||
        std::cmp_greater(facts.st_size, largestEntry)) {
        return std::nullopt;
    }
    std::string bytes(facts.st_size, '\0');
    if (TEMP_FAILURE_RETRY(read(file.get(), bytes.data(), bytes.size())) != facts.st_size) {
        return std::nullopt;
    }
    return bytes;
}

std::optional<std::string> readEntry(const std::string& folder, const std::string& name) {
    const auto bytes = readOwnFile(system::joinPath(folder, name));
    if (!bytes || bytes->size() < sizeof(Digest)) {
        return std::nullopt;
    }
    const std::string_view content = std::string_view(*bytes).substr(sizeof(Digest));
    if (!bytes->starts_with(bytesOfOne(digestOf(content))) || !content.starts_with(name)) {
        return std::nullopt;
    }
    return std::string(content.substr(name.size()));
}

// Removes the entries that were used longest ago, and leaves room for more.
void trim(const std::string& folder, uint64_t capacity) {
    struct File {
        std::pair<time_t, long> used;
        uint64_t bytes;
        std::string path;
    };
    std::vector<File> files;
    uint64_t total = 0;
    for (const std::string& name : system::listDirectory(folder)) {
        const std::string path = system::joinPath(folder, name);
        struct stat facts {};
        if (isOurs(name) && lstat(path.c_str(), &facts) == 0) {
            const auto bytes = static_cast<uint64_t>(facts.st_size);
            files.push_back({{facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec}, bytes, path});
            total += bytes;
        }
    }
    std::sort(files.begin(), files.end(),
              [](const File& left, const File& right) { return left.used < right.used; });
    for (const File& file : files) {
        if (total <= capacity - capacity / 4) {
            break;
        }
        unlink(file.path.c_str());
        total -= file.bytes;
    }
}

}  // namespace

std::optional<std::string> DiskCache::find(std::string_view key) const {
    if (system::makePrivateDirectory(folder_)) {
        return std::nullopt;
    }
    const std::string name = nameOf(digestOf(key));
    auto binary = readEntry(folder_, name);
    if (binary) {
        utimensat(AT_FDCWD, system::joinPath(folder_, name).c_str(), nullptr, 0);
    }
    return binary;
}

void DiskCache::store(std::string_view key, std::string_view binary) const {
    if (const auto problem = system::makePrivateDirectory(folder_)) {
        trace(Topic::Compile, "not kept in {}: {}", system::printable(folder_), *problem);
        return;
    }
    const Digest digest = digestOf(key);
    const std::string name = nameOf(digest);
    const std::string content = name + std::string(binary);
    if (sizeof(Digest) + content.size() > std::min<uint64_t>(largestEntry, capacity_ / 4)) {
        return;
    }
    const std::string entry = std::string(bytesOfOne(digestOf(content))) + content;
    if (const int error = system::replaceFile(system::joinPath(folder_, name), entry)) {
        trace(Topic::Compile, "not kept in {}: {}", system::printable(folder_),
              system::errorText(error));
    }
    // The digest draws the lot, so that short-lived processes need share no count.
    if (digest.low % (capacity_ / trimsPerCapacity + 1) < entry.size()) {
        trim(folder_, capacity_);
    }
}

std::vector<std::string> DiskCache::damagedEntries() const {
    if (system::makePrivateDirectory(folder_)) {
        return {};
    }
    std::vector<std::string> damaged;
    for (const std::string& name : system::listDirectory(folder_)) {
        if (isEntry(name) && !readEntry(folder_, name) &&
            system::exists(system::joinPath(folder_, name))) {
            damaged.push_back(name);
        }
    }
    return damaged;
}

}  // namespace anyfire::gpu
