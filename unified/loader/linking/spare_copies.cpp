#include "loader/linking/spare_copies.hpp"

#include <algorithm>

#include "system/cuda_driver.hpp"
#include "system/elf.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/library_search.hpp"
#include "system/root.hpp"

namespace anyfire::loader {
namespace {

using system::joinPath;

class Folders {
  public:
    void add(const std::string& folder) {
        if (folder.starts_with('/') && system::isDirectory(folder)) {
            system::addOnce(list, folder);
        }
    }

    void addPrefix(const std::string& prefix) {
        for (const char* name : {"lib", "lib64", "nvvm/lib64"}) {
            add(joinPath(prefix, name));
        }
    }

    /// Python packages that bring libraries keep them in <package>/lib.
    void addPackages(const std::string& sitePackages) {
        add(joinPath(sitePackages, "torch/lib"));
        const std::string nvidia = joinPath(sitePackages, "nvidia");
        for (const std::string& name : system::listDirectory(nvidia)) {
            addPrefix(joinPath(nvidia, name));
        }
    }

    void addEnvironment(const std::string& prefix) {
        const std::string lib = joinPath(prefix, "lib");
        for (const std::string& name : system::listDirectory(lib)) {
            if (name.starts_with("python3")) {
                addPackages(joinPath(lib, name + "/site-packages"));
                addPackages(joinPath(lib, name + "/dist-packages"));
            }
        }
        addPrefix(prefix);
    }

    Strings list;
};

Strings distinctAndUsable(Strings paths) {
    Strings seen;
    std::erase_if(paths, [&](const std::string& path) {
        const std::string real = system::realPath(path);
        return system::contains(real, "/stubs/") || !system::inspectElf(path).sound() ||
               !system::addOnce(seen, real);
    });
    return paths;
}

}  // namespace

SpareCopies::SpareCopies(const std::string& library) : installs_(system::findCudaInstalls()) {
    Folders folders;
    const std::string home = system::parentOf(library);
    folders.add(home);
    folders.addPrefix(home);
    folders.addPrefix(system::parentOf(home));
    for (std::string place = home; place != system::parentOf(place);
         place = system::parentOf(place)) {
        if (place.ends_with("-packages")) {
            folders.addPackages(place);
        }
    }
    for (const system::CudaInstall& install : installs_) {
        for (const std::string& folder : install.libraryFolders) {
            folders.add(folder);
        }
    }
    for (const char* name : {"VIRTUAL_ENV", "CONDA_PREFIX", "CUDA_PATH", "CUDA_HOME", "AF_PATH"}) {
        if (const auto prefix = system::pathVariable(name)) {
            folders.addEnvironment(*prefix);
        }
    }
    for (const std::string& folder : system::nvidiaDriverFolders()) {
        folders.add(folder);
    }
    for (const std::string& parent : {system::rooted("/opt"), system::rooted("/usr/local")}) {
        for (const std::string& name : system::listDirectory(parent)) {
            folders.addPrefix(joinPath(parent, name));
        }
    }
    folders.addEnvironment(system::rooted("/usr/local"));
    if (const auto user = system::pathVariable("HOME")) {
        folders.addEnvironment(joinPath(*user, ".local"));
    }
    folders_ = std::move(folders.list);
}

void SpareCopies::addFolders(const Strings& folders) {
    for (const std::string& folder : folders) {
        system::addOnce(folders_, folder);
    }
}

void SpareCopies::preferInstallOf(const std::string& path) {
    for (const system::CudaInstall& install : installs_) {
        if (install.holds(path)) {
            const Strings& own = install.libraryFolders;
            std::stable_partition(folders_.begin(), folders_.end(), [&](const std::string& folder) {
                return std::find(own.begin(), own.end(), folder) != own.end();
            });
            return;
        }
    }
}

Strings SpareCopies::named(const std::string& name) const {
    Strings paths;
    for (const system::LibraryLocation& copy : system::findLibrary(name)) {
        paths.push_back(copy.path);
    }
    for (const std::string& folder : folders_) {
        paths.push_back(joinPath(folder, name));
    }
    return distinctAndUsable(paths);
}

Strings SpareCopies::otherVersionsOf(const std::string& name) const {
    constexpr std::string_view suffix = ".so.";
    if (!system::contains(name, suffix)) {
        return {};
    }
    const std::string stem = name.substr(0, name.find(suffix) + suffix.size());
    Strings paths;
    for (const system::LibraryLocation& copy : system::findLibrariesStartingWith(stem)) {
        paths.push_back(copy.path);
    }
    for (const std::string& folder : folders_) {
        for (const std::string& file : system::listDirectory(folder)) {
            if (file.starts_with(stem)) {
                paths.push_back(joinPath(folder, file));
            }
        }
        // Wheels cannot hold links, so some have the library under its bare name alone.
        const std::string bare = joinPath(folder, stem.substr(0, stem.size() - 1));
        if (system::inspectElf(bare).soname == name) {
            paths.push_back(bare);
        }
    }
    return distinctAndUsable(paths);
}

}  // namespace anyfire::loader
