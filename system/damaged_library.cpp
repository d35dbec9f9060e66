#include "system/damaged_library.hpp"

#include "system/elf.hpp"
#include "system/files.hpp"
#include "system/library_search.hpp"
#include "system/text.hpp"

namespace anyfire::system {
namespace {

struct Library {
    std::string path;
    ElfFile elf;
    /// From the DT_RPATH of each library that led to this one, nearest first, and the program's.
    Strings inheritedFolders;
};

/// A DT_RPATH serves the dependencies of dependencies too. A DT_RUNPATH does not.
Strings rpathFoldersOf(const Library& library) {
    Strings folders =
        library.elf.hasRunPath ? Strings() : expandRunPath(library.path, library.elf.searchPath);
    folders.insert(folders.end(), library.inheritedFolders.begin(), library.inheritedFolders.end());
    return folders;
}

/// Where the dynamic loader looks for a dependency of `library`, in its order.
Strings candidatesFor(const std::string& name, const Library& library) {
    if (contains(name, "/")) {
        return {name};
    }
    const ElfFile& elf = library.elf;
    Strings before;
    Strings after;
    for (const LibraryLocation& copy : findLibrary(name)) {
        const bool beatsRunPath = copy.origin == "LD_LIBRARY_PATH" && elf.hasRunPath;
        (beatsRunPath ? before : after).push_back(copy.path);
    }
    for (const std::string& folder :
         elf.hasRunPath ? expandRunPath(library.path, elf.searchPath) : rpathFoldersOf(library)) {
        before.push_back(joinPath(folder, name));
    }
    before.insert(before.end(), after.begin(), after.end());
    return before;
}

bool loaderPassesOver(const ElfFile& elf) {
    return elf.problem == ElfProblem::Missing || elf.problem == ElfProblem::Unreadable ||
           elf.problem == ElfProblem::WrongArchitecture;
}

}  // namespace

std::optional<std::string> findDamage(const std::string& path) {
    const std::string program = realPath("/proc/self/exe");
    std::vector<Library> libraries = {
        {path, inspectElf(path), rpathFoldersOf({program, inspectElf(program)})}};
    Strings names;
    for (const std::string& mapped : mappedLibraries()) {
        names.push_back(fileNameOf(mapped));
    }
    for (size_t i = 0; i < libraries.size(); ++i) {
        const Library library = libraries[i];  // a copy, since the list grows
        if (library.elf.problem == ElfProblem::Corrupt) {
            return text("{}: {}", library.path, library.elf.detail);
        }
        for (const std::string& name : library.elf.needed) {
            if (!addOnce(names, name)) {
                continue;
            }
            for (const std::string& candidate : candidatesFor(name, library)) {
                if (ElfFile found = inspectElf(candidate); !loaderPassesOver(found)) {
                    libraries.push_back({candidate, std::move(found), rpathFoldersOf(library)});
                    break;
                }
            }
        }
    }
    return std::nullopt;
}

}  // namespace anyfire::system
