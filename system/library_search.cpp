#include "system/library_search.hpp"

#include <dlfcn.h>
#include <link.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <memory>
#include <span>

#include "system/elf.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/root.hpp"

namespace anyfire::system {
namespace {

constexpr const char* hostLibrariesName = "ANYFIRE_HOST_LIBRARIES";
constexpr size_t maxCacheBytes = size_t{16} << 20;

// glibc's cache_file_new and file_entry_new.
struct CacheHeader {
    char magic[20];
    uint32_t count;
    uint32_t unused[6];
};

struct CacheEntry {
    uint32_t flags;
    uint32_t name;
    uint32_t path;
    uint32_t unused;
    uint64_t capabilities;
};

/// `namesIn` gives the names to try in one folder; `wanted` picks among those in the cache.
template <class NamesIn, class Wanted>
std::vector<LibraryLocation> search(NamesIn namesIn, Wanted wanted) {
    std::vector<LibraryLocation> found;
    Strings seen;
    const auto consider = [&](const std::string& path, const char* origin) {
        if (wanted(fileNameOf(path)) && exists(path) &&
            addOnce(seen, joinPath(realPath(parentOf(path)), fileNameOf(path)))) {
            found.push_back({path, origin});
        }
    };
    const auto considerFolders = [&](const Strings& folders, const char* origin) {
        for (const std::string& folder : folders) {
            for (const std::string& name : folder.starts_with('/') ? namesIn(folder) : Strings()) {
                consider(joinPath(folder, name), origin);
            }
        }
    };
    considerFolders(libraryPathEntries(), "LD_LIBRARY_PATH");
    const std::string cache = readFile(rooted("/etc/ld.so.cache"), maxCacheBytes).value_or("");
    for (const std::string& path : parseLoaderCache(cache)) {
        // The cache also lists the libraries of a second architecture, such as i386.
        if (wanted(std::string_view(path).substr(path.rfind('/') + 1)) &&
            inspectElf(rooted(path)).problem != ElfProblem::WrongArchitecture) {
            consider(rooted(path), "ld.so.cache");
        }
    }
    considerFolders(systemLibraryFolders(), "system folder");
    return found;
}

/// The real paths of the folders that the dynamic loader searches for this program.
std::optional<Strings> foldersSearchedHere() {
    const std::unique_ptr<void, int (*)(void*)> program(dlopen(nullptr, RTLD_LAZY), dlclose);
    Dl_serinfo sizes{};
    if (!program || dlinfo(program.get(), RTLD_DI_SERINFOSIZE, &sizes) != 0) {
        return std::nullopt;
    }
    std::vector<Dl_serinfo> storage(sizes.dls_size / sizeof sizes + 1, sizes);
    if (dlinfo(program.get(), RTLD_DI_SERINFO, storage.data()) != 0) {
        return std::nullopt;
    }
    Strings folders;
    for (const Dl_serpath& folder : std::span(&storage.front().dls_serpath[0], sizes.dls_cnt)) {
        folders.push_back(realPath(folder.dls_name));
    }
    return folders;
}

}  // namespace

Strings libraryPathEntries() {
    const std::string path = rawVariable("LD_LIBRARY_PATH").value_or("");
    return path.empty() ? Strings() : split(path, ":;");
}

Strings lateLibraryPathEntries() {
    const std::optional<Strings> searched = foldersSearchedHere();
    Strings entries = searched ? libraryPathEntries() : Strings();
    std::erase_if(entries, [&](const std::string& entry) {
        return !isDirectory(entry) ||
               std::find(searched->begin(), searched->end(), realPath(entry)) != searched->end();
    });
    return entries;
}

std::string libraryPathRemoval(const std::string& folder) {
    Strings kept = libraryPathEntries();
    const auto isFolder = [&](const std::string& entry) {
        return realPath(entry) == realPath(folder);
    };
    if (std::erase_if(kept, isFolder) == 0) {
        return "";
    }
    std::erase(kept, "");
    return kept.empty() ? "unset LD_LIBRARY_PATH"
                        : "export LD_LIBRARY_PATH=" + shellQuote(join(kept, ":"));
}

Strings systemLibraryFolders() {
    const std::string machine = hostArchitecture() == "x86-64" ? "x86_64" : hostArchitecture();
    const std::string triplet = machine + "-linux-gnu";
    Strings folders;
    for (const std::string& folder : Strings{"/lib/" + triplet, "/usr/lib/" + triplet, "/lib64",
                                             "/usr/lib64", "/lib", "/usr/lib"}) {
        if (isDirectory(rooted(folder))) {
            folders.push_back(rooted(folder));
        }
    }
    return folders;
}

std::vector<LibraryLocation> findLibrary(std::string_view fileName) {
    return search([&](const std::string&) { return Strings{std::string(fileName)}; },
                  [&](std::string_view name) { return name == fileName; });
}

std::vector<LibraryLocation> findLibrariesStartingWith(std::string_view prefix) {
    return search(listDirectory, [&](std::string_view name) { return name.starts_with(prefix); });
}

Strings expandRunPath(const std::string& library, const Strings& entries) {
    Strings folders;
    for (std::string entry : entries) {
        for (const std::string_view origin : {"$ORIGIN", "${ORIGIN}"}) {
            if (entry.starts_with(origin)) {
                entry.replace(0, origin.size(), parentOf(library));
            }
        }
        if (entry.starts_with('/')) {
            folders.push_back(realPath(entry));
        }
    }
    return folders;
}

Strings parseLoaderCache(std::string_view bytes) {
    // Before glibc 2.32, a table in an older format comes first.
    const size_t start = bytes.find("glibc-ld.so.cache1.1");
    if (start == std::string_view::npos || bytes.size() - start < sizeof(CacheHeader)) {
        return {};
    }
    bytes.remove_prefix(start);
    CacheHeader header;
    std::memcpy(&header, bytes.data(), sizeof header);
    if (header.count > (bytes.size() - sizeof header) / sizeof(CacheEntry)) {
        return {};
    }
    Strings paths;
    for (size_t i = 0; i < header.count; ++i) {
        CacheEntry entry;
        std::memcpy(&entry, bytes.data() + sizeof header + i * sizeof entry, sizeof entry);
        // Builds for newer processors (glibc-hwcaps) are listed first, even where they cannot run.
        if (entry.capabilities == 0 && entry.path < bytes.size() && bytes[entry.path] == '/') {
            const std::string_view rest = bytes.substr(entry.path, PATH_MAX);
            paths.emplace_back(rest.substr(0, rest.find('\0')));
        }
    }
    return paths;
}

Strings mappedLibraries() {
    Strings paths = pathListVariable(hostLibrariesName);
    dl_iterate_phdr(
        [](dl_phdr_info* library, size_t, void* list) {
            if (library->dlpi_name && contains(library->dlpi_name, "/")) {
                static_cast<Strings*>(list)->emplace_back(library->dlpi_name);
            }
            return 0;
        },
        &paths);
    return paths;
}

std::string hostLibrariesVariable() {
    Strings paths;
    for (const std::string& path : mappedLibraries()) {
        const std::string name = fileNameOf(path);
        for (const char* prefix : {"libcudart.", "libcublas", "libcufft.", "libcusolver.",
                                   "libcusparse.", "libnvrtc", "libnvJitLink."}) {
            if (name.starts_with(prefix)) {
                paths.push_back(absolutePath(path));
            }
        }
    }
    return hostLibrariesName + ("=" + join(paths, ":"));
}

std::optional<std::string> mappedLibrary(std::string_view prefix) {
    for (const std::string& path : mappedLibraries()) {
        if (fileNameOf(path).starts_with(prefix)) {
            return path;
        }
    }
    return std::nullopt;
}

std::string fileHolding(const void* address) {
    Dl_info symbol{};
    link_map* library = nullptr;
    if (!dladdr1(address, &symbol, reinterpret_cast<void**>(&library), RTLD_DL_LINKMAP)) {
        return {};
    }
    const std::string name = library->l_name;
    if (name.empty()) {
        return realPath("/proc/self/exe");
    }
    // The loader noted the folder when it loaded the file; the working directory may have changed.
    char origin[PATH_MAX] = {};
    if (!name.starts_with('/') && dlinfo(library, RTLD_DI_ORIGIN, origin) == 0) {
        return realPath(joinPath(origin, fileNameOf(name)));
    }
    return realPath(name);
}

}  // namespace anyfire::system
