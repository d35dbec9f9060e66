// Paths and small files. Nothing here throws for a file's sake, or blocks on a pipe.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "system/strings.hpp"

namespace anyfire::system {

/// Owns a file descriptor.
class Descriptor {
  public:
    Descriptor() = default;
    explicit Descriptor(int number) : number_(number) {}
    Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    Descriptor& operator=(Descriptor other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~Descriptor();

    int get() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }

  private:
    int number_ = -1;
};

std::string joinPath(std::string_view directory, std::string_view name);
std::string parentOf(std::string_view path);
std::string fileNameOf(std::string_view path);
std::string absolutePath(const std::string& path);

/// With every link followed; the path itself if it leads nowhere.
std::string realPath(const std::string& path);
/// Where writing to `path` would write, also through a link to a file that does not exist yet.
std::string endOfLinks(const std::string& path);

bool exists(const std::string& path);
bool isDirectory(const std::string& path);

/// The names in a folder, sorted; none if it cannot be read.
Strings listDirectory(const std::string& path);

/// What a shell pattern matches, sorted.
Strings matchPaths(const std::string& pattern);

/// A regular file's first bytes, also under /proc and /sys.
std::optional<std::string> readStart(const std::string& path, size_t limit);

/// All its bytes; nothing if there are more than `limit`.
std::optional<std::string> readFile(const std::string& path, size_t limit = size_t{1} << 20);

/// False, with errno set, unless every byte was written.
bool writeAll(int descriptor, std::string_view bytes);

/// Readers see the old file or the whole new one, which only this user can read. Gives 0 or errno.
int replaceFile(const std::string& path, std::string_view bytes);

/// Text that changes when the file is replaced, edited, made, removed or given another mode.
std::string fileIdentity(const std::string& path);

}  // namespace anyfire::system
