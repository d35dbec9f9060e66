#include "loader/linking/dependency_tree.hpp"

#include <sys/auxv.h>

#include <algorithm>
#include <map>

#include "loader/findings.hpp"
#include "loader/settings.hpp"
#include "system/files.hpp"
#include "system/library_search.hpp"
#include "system/process.hpp"
#include "system/text.hpp"

namespace anyfire::loader {
namespace {

using PathsByName = std::map<std::string, std::string>;

constexpr size_t maxLibraries = 2000;

void enter(PathsByName& paths, const std::string& path) {
    paths.emplace(system::fileNameOf(path), path);
    paths.emplace(system::inspectElf(path).soname, path);
}

/// Lines are "NAME => PATH (ADDRESS)", "NAME => not found" or "PATH (ADDRESS)".
PathsByName parseListing(const std::string& listing) {
    constexpr std::string_view arrow = " => ";
    PathsByName paths;
    for (const std::string& line : system::split(listing, "\n")) {
        const size_t address = line.rfind(" (0x");
        if (!line.starts_with('\t') || address == std::string::npos) {
            continue;
        }
        const std::string entry = line.substr(1, address - 1);
        if (const size_t split = entry.find(arrow); split != std::string::npos) {
            paths.emplace(entry.substr(0, split), entry.substr(split + arrow.size()));
        } else if (system::exists(entry)) {
            paths.emplace(entry, entry);
            enter(paths, entry);
        }
    }
    return paths;
}

/// In this mode the dynamic loader maps files, but neither relocates nor starts them.
PathsByName askLoader(const Dependency& root, const Strings& extraFolders, DependencyTree& tree) {
    if (root.elf.hasAuditors) {
        tree.failure = {"it names audit libraries (DT_AUDIT), which the dynamic loader would run"};
        return {};
    }
    if (getauxval(AT_SECURE)) {
        tree.failure = {"the dynamic loader lists no dependencies for a set-id program"};
        return {};
    }
    Strings searchPath = system::libraryPathEntries();
    for (const std::string& folder : tree.lateFolders) {
        std::erase(searchPath, folder);
    }
    searchPath.insert(searchPath.begin(), extraFolders.begin(), extraFolders.end());
    const system::Outcome outcome = system::run(
        {.arguments = {system::mappedLibrary("ld-").value_or("ld.so"), root.path},
         .variables = {"LD_TRACE_LOADED_OBJECTS=1", "LD_DEBUG=libs",
                       "LD_LIBRARY_PATH=" + system::join(searchPath, ":")},
         .deadline = probeDeadline(),
         .unset = {"LD_WARN", "LD_BIND_NOW", "LD_VERBOSE", "LD_AUDIT", "LD_DEBUG_OUTPUT"}});

    constexpr std::string_view trying = "trying file=";
    std::string complaints;
    for (const std::string& line : system::split(outcome.errors, "\n")) {
        if (const size_t place = line.find(trying); place != std::string::npos) {
            tree.tried.push_back(line.substr(place + trying.size()));
        } else if (!system::contains(line, ":\t")) {
            complaints += line + "\n";
        }
    }
    if (!outcome.succeeded() || outcome.output.empty()) {
        tree.failure = {"the dynamic loader " + outcome.describeEnd()};
        addLog(tree.failure, "it said", complaints);
    }
    return parseListing(outcome.output);
}

}  // namespace

const Dependency* DependencyTree::find(const std::string& name) const {
    const auto found = std::find_if(
        libraries.begin(), libraries.end(),
        [&](const Dependency& known) { return known.name == name || known.elf.soname == name; });
    return found == libraries.end() ? nullptr : &*found;
}

DependencyTree resolveDependencies(const std::string& path, Host host,
                                   const Strings& extraFolders) {
    DependencyTree tree;
    tree.libraries.push_back({path, path, system::inspectElf(path, system::ElfDetail::Symbols),
                              system::fileNameOf(path)});
    if (tree.libraries[0].elf.needed.empty()) {
        return tree;
    }
    if (host == Host::ThisProcess) {
        tree.lateFolders = system::lateLibraryPathEntries();
    }
    PathsByName listed = askLoader(tree.libraries[0], extraFolders, tree);
    PathsByName loaded;
    for (const std::string& file :
         host == Host::ThisProcess ? system::mappedLibraries() : Strings()) {
        enter(loaded, file);
    }
    for (size_t i = 0; tree.failure.empty() && i < std::min(tree.libraries.size(), maxLibraries);
         ++i) {
        for (const std::string& name : Strings(tree.libraries[i].elf.needed)) {
            if (tree.find(name)) {
                continue;
            }
            Dependency next{.name = name,
                            .chain = text("{} -> {}", tree.libraries[i].chain, name),
                            .alreadyLoaded = loaded.count(name) != 0};
            next.path = next.alreadyLoaded ? loaded[name] : listed[name];
            if (!next.missing()) {
                next.elf = system::inspectElf(next.path, system::ElfDetail::Symbols);
            }
            tree.libraries.push_back(std::move(next));
        }
    }
    return tree;
}

std::string whyChosen(const Dependency& dependency) {
    if (dependency.alreadyLoaded) {
        return "this process had already loaded it";
    }
    if (!dependency.path.starts_with('/')) {
        return "a search path leads to the working directory";
    }
    const std::string folder = system::realPath(system::parentOf(dependency.path));
    for (const std::string& entry : system::libraryPathEntries()) {
        if (system::realPath(entry) == folder) {
            return text("LD_LIBRARY_PATH has {}", entry);
        }
    }
    for (const system::LibraryLocation& copy : system::findLibrary(dependency.name)) {
        if (system::realPath(system::parentOf(copy.path)) == folder) {
            return "it is the system's copy";
        }
    }
    return "an RPATH, a RUNPATH or the system's search path leads there";
}

}  // namespace anyfire::loader
