#include "system/damaged_library.hpp"

#include "system/elf.hpp"
#include "system/files.hpp"
#include "system/library_search.hpp"
#include "system/text.hpp"

namespace anyfire::system {
namespace {

/// Where the dynamic loader looks for a dependency of `library`, in its order.
Strings candidatesFor(const std::string& name, const std::string& library, const ElfFile& elf) {
    Strings before;
    Strings after;
    for (const LibraryLocation& copy : findLibrary(name)) {
        const bool beatsRunPath = copy.origin == "LD_LIBRARY_PATH" && elf.hasRunPath;
        (beatsRunPath ? before : after).push_back(copy.path);
    }
    for (const std::string& folder : expandRunPath(library, elf.searchPath)) {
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
    std::vector<std::pair<std::string, ElfFile>> libraries = {{path, inspectElf(path)}};
    Strings names;
    for (size_t i = 0; i < libraries.size(); ++i) {
        const auto [library, elf] = libraries[i];  // a copy, since the list grows
        if (elf.problem == ElfProblem::Corrupt) {
            return text("{}: {}", library, elf.detail);
        }
        for (const std::string& name : elf.needed) {
            if (!addOnce(names, name) || mappedLibrary(name)) {
                continue;
            }
            for (const std::string& candidate : candidatesFor(name, library, elf)) {
                if (ElfFile found = inspectElf(candidate); !loaderPassesOver(found)) {
                    libraries.emplace_back(candidate, std::move(found));
                    break;
                }
            }
        }
    }
    return std::nullopt;
}

}  // namespace anyfire::system
