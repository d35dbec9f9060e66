#include <filesystem>
#include <fstream>

#include "fuzzer.hpp"
#include "gpu/disk_cache.hpp"
#include "system/files.hpp"

namespace anyfire::fuzz {
namespace {

const std::string binary = "the bytes of a compiled kernel";

struct OneEntry {
    OneEntry() {
        require(mkdtemp(folder.data()) != nullptr, "the folder is made");
        gpu::DiskCache(folder).store("key", binary);
        path = system::matchPaths(folder + "/*").at(0);
        bytes = system::readFile(path).value();
    }
    ~OneEntry() { std::filesystem::remove_all(folder); }

    std::string folder = std::filesystem::temp_directory_path() / "anyfire-fuzz-XXXXXX";
    std::string path;
    std::string bytes;
} const good;

}  // namespace

std::vector<std::string> seeds() { return {good.bytes}; }

void feed(std::string_view bytes) {
    // Not truncated on opening, which makes some file systems wait for the disk.
    std::fstream(good.path) << bytes;
    std::filesystem::resize_file(good.path, bytes.size());
    const gpu::DiskCache cache(good.folder);
    const bool isWhole = bytes == good.bytes;
    require(cache.find("key") == (isWhole ? std::optional(binary) : std::nullopt),
            "only a whole entry is loaded");
    require(cache.damagedEntries().empty() == isWhole, "damage is reported");
}

}  // namespace anyfire::fuzz
