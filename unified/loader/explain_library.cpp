#include "loader/explain_library.hpp"

#include "loader/file_checks.hpp"
#include "loader/findings.hpp"
#include "system/files.hpp"
#include "system/library_search.hpp"

namespace anyfire::loader {

Status explainLibrary(const std::string& path, Host) {
    Status status{.backend = system::fileNameOf(path), .path = path};
    if (const system::ElfFile elf = system::inspectElf(path); !elf.sound()) {
        status.blockers.push_back(explainUnsoundFile(path, elf));
    }
    conclude(status);
    return status;
}

std::optional<Finding> checkDependencyFiles(const std::string& path) {
    for (const std::string& name : system::inspectElf(path).needed) {
        if (system::mappedLibrary(name)) {
            continue;
        }
        const auto copies = system::findLibrary(name);
        if (!copies.empty()) {
            const system::ElfFile elf = system::inspectElf(copies[0].path);
            if (elf.problem == system::ElfProblem::Corrupt) {
                return explainUnsoundFile(copies[0].path, elf);
            }
        }
    }
    return std::nullopt;
}

}  // namespace anyfire::loader
