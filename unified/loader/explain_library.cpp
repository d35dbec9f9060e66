#include "loader/explain_library.hpp"

#include <algorithm>

#include "loader/file_checks.hpp"
#include "loader/findings.hpp"
#include "loader/linking/checks.hpp"
#include "loader/other_files.hpp"
#include "loader/settings.hpp"
#include "system/files.hpp"
#include "system/library_search.hpp"
#include "system/text.hpp"

namespace anyfire::loader {
namespace {

// Each round finds what the last round's fixes would uncover.
constexpr int maxRounds = 12;

void append(Findings& findings, const Findings& more) {
    findings.insert(findings.end(), more.begin(), more.end());
}

/// A name with no slash is a file here if there is one, and else a soname.
std::string locate(const std::string& name) {
    if (!system::contains(name, "/") && !system::exists(name)) {
        if (const auto copies = system::findLibrary(name); !copies.empty()) {
            return copies.front().path;
        }
    }
    return system::absolutePath(name.starts_with("./") ? name.substr(2) : name);
}

Finding explainUnsoundSubject(const std::string& name, const std::string& path,
                              const system::ElfFile& elf) {
    if (const auto other = explainOtherFile(path, elf)) {
        return *other;
    }
    Finding finding = explainUnsoundFile(path, elf);
    if (elf.problem == system::ElfProblem::Missing && !system::contains(name, "/")) {
        finding.summary = text("{} is neither in this folder nor on the search path", name);
        finding.fixes = {"Give its path, or name the library that needs it"};
    }
    return finding;
}

std::optional<Finding> checkRunPath(const Dependency& library) {
    for (const std::string& entry : library.elf.searchPath) {
        if (!entry.starts_with('/') && !entry.starts_with('$')) {
            return Finding{
                .cause = "search-path-relative",
                .summary = text("{} looks for its libraries under the working directory",
                                system::fileNameOf(library.path)),
                .evidence = {text("its RPATH or RUNPATH is '{}'",
                                  system::join(library.elf.searchPath, ":"))},
                .fixes = {"Link it again, with $ORIGIN in place of the empty or relative entry"}};
        }
    }
    return std::nullopt;
}

Finding explainLoaderFailure(const DependencyTree& tree, const SpareCopies& spares) {
    if (!tree.tried.empty()) {
        const system::ElfProblem problem = system::inspectElf(tree.tried.back()).problem;
        if (problem != system::ElfProblem::None && problem != system::ElfProblem::Missing) {
            return explainUnsoundDependency(tree.tried.back(), spares);
        }
        if (const auto mount = checkMount(tree.tried.back())) {
            return *mount;
        }
    }
    return unknownFailure("its dependencies could not be listed: " + tree.failure.back(),
                          tree.failure);
}

/// Adds a blocker for each missing library. Where a copy lies elsewhere, carries on as if the fix
/// had been made. Gives the tree that would then be loaded.
DependencyTree resolveWithFixes(const std::string& path, Host host, SpareCopies& spares,
                                Status& status) {
    Strings extraFolders;
    Strings explained;
    for (int round = 1;; ++round) {
        DependencyTree tree = resolveDependencies(path, host, extraFolders);
        for (const std::string& tried : round == 1 ? tree.tried : Strings()) {
            status.notes.push_back("the dynamic loader tried " + tried);
        }
        for (const Dependency& library : tree.libraries) {
            spares.addFolders(system::expandRunPath(library.path, library.elf.searchPath));
            if (!library.missing() && cudaMajorOf(library.name)) {
                spares.preferInstallOf(library.path);
            }
        }
        bool uncovered = false;
        for (const Dependency& library : tree.libraries) {
            if (!library.missing() || !system::addOnce(explained, library.name)) {
                continue;
            }
            status.blockers.push_back(explainMissing(library, tree, spares));
            if (const Strings copies = spares.named(library.name); !copies.empty()) {
                uncovered |= system::addOnce(extraFolders, system::parentOf(copies.front()));
                spares.preferInstallOf(copies.front());
            }
        }
        if (!uncovered || round == maxRounds) {
            return tree;
        }
    }
}

void examineTree(const std::string& path, Host host, Status& status) {
    SpareCopies spares(path);
    const DependencyTree tree = resolveWithFixes(path, host, spares, status);
    bool whole = tree.failure.empty();
    if (!whole) {
        status.blockers.push_back(explainLoaderFailure(tree, spares));
    }
    for (const Dependency& library : tree.libraries) {
        whole &= !library.missing() && library.elf.sound();
        status.notes.push_back(
            text("{}: {}", library.chain, library.missing() ? "not found" : library.path));
        if (!library.elf.sound() && !library.alreadyLoaded) {
            status.blockers.push_back(explainUnsoundDependency(library.path, spares));
        }
        if (const auto warning = checkRunPath(library)) {
            status.warnings.push_back(*warning);
        }
    }
    append(status.blockers, checkVersions(tree, spares));
    if (whole) {
        append(status.blockers, checkSymbols(tree, spares, host));
    }
    checkCudaNeeds(tree, status);
    if (!status.blockers.empty()) {
        status.notes.push_back("spare copies were looked for in " +
                               system::join(spares.folders(), ", "));
    }
    status.summary =
        text("its {} dependencies and all their symbols were found{}", tree.libraries.size() - 1,
             isPythonExtension(tree) ? ", but for those that Python brings" : "");
    if (tree.libraries.front().elf.refusesDlopen) {
        status.summary += "; it loads only as a program starts, and never through dlopen";
    }
}

}  // namespace

Status explainLibrary(const std::string& name, Host host) {
    const std::string path = locate(name);
    Status status{.backend = system::printable(system::fileNameOf(path)), .path = path};
    if (const system::ElfFile elf = system::inspectElf(path); !elf.sound()) {
        status.blockers.push_back(explainUnsoundSubject(name, path, elf));
    } else if (const auto mount = checkMount(path)) {
        status.blockers.push_back(*mount);
    } else {
        examineTree(path, host, status);
    }
    if (const auto warning = checkLibraryPath()) {
        status.warnings.push_back(*warning);
    }
    // An old driver is the deepest blocker, but it is never what stops a library from loading.
    const bool afterDriver =
        status.blockers.size() > 1 && status.blockers[0].cause == "driver-too-old";
    conclude(status, afterDriver ? status.blockers[1].cause : "");
    return status;
}

}  // namespace anyfire::loader
