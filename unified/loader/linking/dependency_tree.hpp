// What a library would bring with it, as the dynamic loader itself resolves it.
#pragma once

#include <string>
#include <vector>

#include "loader/explain_library.hpp"
#include "system/elf.hpp"

namespace anyfire::loader {

using system::Strings;

struct Dependency {
    std::string name;  ///< as it was asked for
    std::string path;  ///< empty if it was not found
    system::ElfFile elf;
    /// "ext.so -> libtorch.so -> libcudart.so.12"
    std::string chain;
    bool alreadyLoaded = false;

    bool missing() const { return path.empty(); }
};

struct DependencyTree {
    /// The library itself, then its dependencies, breadth first, with their symbols.
    std::vector<Dependency> libraries;
    /// Every path that the dynamic loader tried, in order.
    Strings tried;
    /// The folders of LD_LIBRARY_PATH that it does not search, because they were added too late.
    Strings lateFolders;
    /// Why the dynamic loader gave no whole list; empty if it did.
    Strings failure;

    const Dependency* find(const std::string& name) const;
};

/// `extraFolders` go in front of LD_LIBRARY_PATH.
DependencyTree resolveDependencies(const std::string& path, Host host, const Strings& extraFolders);

/// Why this copy of a dependency was the one chosen.
std::string whyChosen(const Dependency& dependency);

}  // namespace anyfire::loader
