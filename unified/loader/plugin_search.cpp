#include "loader/plugin_search.hpp"

#include <anyfire/plugin.h>
#include <unistd.h>

#include <climits>

#include "loader/choice.hpp"
#include "loader/file_checks.hpp"
#include "loader/install.hpp"
#include "loader/plugin.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/text.hpp"
#include "system/trace.hpp"

namespace anyfire::loader {
namespace {

using system::shellQuote;

constexpr const char* pathVariable = "ANYFIRE_PLUGIN_PATH";
constexpr std::string_view filePrefix = "libaf";
constexpr std::string_view fileSuffix = ".so";

struct SearchPath {
    Strings folders;
    Strings relative;  ///< never searched: what they mean changes with the working directory
};

SearchPath searchPath() {
    SearchPath search;
    const Strings entries = system::pathListVariable(pathVariable);
    for (const std::string& entry : entries) {
        (entry.starts_with('/') ? search.folders : search.relative).push_back(entry);
    }
    if (entries.empty()) {
        search.folders.push_back(privateFolder());
    }
    return search;
}

bool isPlugin(const system::ElfFile& elf) { return elf.sound() && elf.defines(AFP_ENTRY_NAME); }

bool holdsPlugin(const std::string& folder, const std::string& fileName) {
    return isPlugin(
        system::inspectElf(system::joinPath(folder, fileName), system::ElfDetail::Symbols));
}

std::string describeAbsence(const std::string& path, const std::string& error) {
    char target[PATH_MAX] = {};
    if (readlink(path.c_str(), target, sizeof target - 1) > 0) {
        return text("{}: a link to {}, which leads nowhere", path, target);
    }
    return text("{}: {}", path, error);
}

Finding explainAbsence(const std::string& name, const std::string& fileName,
                       const SearchPath& search, Strings evidence) {
    Strings fixes;
    Strings nearMisses;
    for (const std::string& entry : search.relative) {
        evidence.push_back(
            text("'{}' in {} is relative, so it is not searched", entry, pathVariable));
        nearMisses.push_back(system::realPath(entry));
    }
    for (const std::string& folder : search.folders) {
        nearMisses.insert(nearMisses.end(),
                          {system::parentOf(folder), folder + "/anyfire", folder + "/lib/anyfire"});
    }
    for (const std::string& folder : nearMisses) {
        if (fixes.empty() && folder.starts_with('/') && holdsPlugin(folder, fileName)) {
            fixes.push_back(text("export {}={}", pathVariable, shellQuote(folder)));
        }
    }
    if (fixes.empty() && holdsPlugin(privateFolder(), fileName)) {
        evidence.push_back(
            text("{} has it, but {} replaces that folder", privateFolder(), pathVariable));
        fixes.push_back(system::prependCommand(pathVariable, privateFolder()));
    }
    if (fixes.empty()) {
        fixes.push_back(
            text("Install {}, or set {} to the folder that holds it", fileName, pathVariable));
    }
    const Strings others = installedPlugins();
    const bool isOurs = name == "cuda" || name == "opencl" || name == "cpu";
    if (!isOurs && !others.empty()) {
        fixes.insert(fixes.begin(),
                     "Choose a backend that is installed: " + system::join(others, ", "));
    }
    evidence.push_back("plugins found: " + (others.empty() ? "none" : system::join(others, ", ")));
    return {.cause = "plugin-not-found",
            .summary = text("the {} plugin ({}) was not found", name, fileName),
            .evidence = evidence,
            .fixes = fixes};
}

std::optional<Finding> vet(const std::string& path, const system::ElfFile& elf) {
    if (!elf.sound()) {
        return explainUnsoundFile(path, elf);
    }
    if (!isPlugin(elf)) {
        return abiMismatch(path, text("it does not export {}; ArrayFire's own backend libraries "
                                      "have the same names, but are not plugins",
                                      AFP_ENTRY_NAME));
    }
    const std::optional<Finding> distrust = checkTrust(path);
    return distrust ? distrust : checkMount(path);
}

}  // namespace

PluginFile findPlugin(const std::string& name) {
    const std::string fileName = text("{}{}{}", filePrefix, name, fileSuffix);
    const SearchPath search = searchPath();
    PluginFile plugin;
    for (const std::string& folder : search.folders) {
        const std::string path = system::joinPath(folder, fileName);
        const system::ElfFile elf = system::inspectElf(path, system::ElfDetail::Symbols);
        trace(Topic::Load, "{}: {}", path, elf.sound() ? "found" : elf.detail);
        if (elf.problem == system::ElfProblem::Missing) {
            plugin.notes.push_back(describeAbsence(path, elf.detail));
        } else if (!elf.sound() && holdsPlugin(folder + "/anyfire", fileName)) {
            // A prefix's lib folder has a linker script of the plugin's name.
            plugin.notes.push_back(text("{}: {}", path, elf.detail));
        } else if (!plugin.obstacle) {
            plugin.path = path;
            plugin.obstacle = vet(path, elf);
            if (!plugin.obstacle) {
                return plugin;
            }
        } else if (!vet(path, elf)) {
            plugin.obstacle->evidence.push_back(text("it hides a good copy, {}", path));
            plugin.obstacle->fixes.push_back(system::prependCommand(pathVariable, folder));
            break;
        }
    }
    if (!plugin.obstacle) {
        plugin.obstacle = explainAbsence(name, fileName, search, std::exchange(plugin.notes, {}));
    }
    return plugin;
}

Strings installedPlugins() {
    Strings names;
    for (const std::string& folder : searchPath().folders) {
        for (const std::string& file : system::listDirectory(folder)) {
            if (!file.starts_with(filePrefix) || !file.ends_with(fileSuffix)) {
                continue;
            }
            const size_t length = file.size() - filePrefix.size() - fileSuffix.size();
            if (const std::string name = file.substr(filePrefix.size(), length);
                isBackendName(name)) {
                system::addOnce(names, name);
            }
        }
    }
    return names;
}

}  // namespace anyfire::loader
