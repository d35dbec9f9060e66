#include <cxxabi.h>
#include <dlfcn.h>
#include <gnu/libc-version.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>
#include <unordered_map>

#include "loader/linking/checks.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace anyfire::loader {
namespace {

using system::ElfFile;
using system::ElfSymbol;

constexpr size_t symbolsShown = 5;

bool definesVersion(const ElfFile& elf, const std::string& version) {
    const Strings& defined = elf.versionsDefined;
    return std::find(defined.begin(), defined.end(), version) != defined.end();
}

/// The newest version of the same family, such as GLIBCXX_3.4.28 for GLIBCXX_3.4.30.
std::string newestLike(const ElfFile& elf, const std::string& version) {
    const size_t digits = version.find_first_of("0123456789");
    std::string newest;
    for (const std::string& defined : elf.versionsDefined) {
        if (defined.find_first_of("0123456789") == digits &&
            defined.starts_with(version.substr(0, digits)) &&
            system::versionLess(newest, defined)) {
            newest = defined;
        }
    }
    return newest.empty() ? "none like it" : "up to " + newest;
}

template <class Suits>
std::optional<std::string> betterCopy(const Dependency& provider, const SpareCopies& spares,
                                      Suits suits) {
    for (const std::string& copy : spares.named(system::fileNameOf(provider.name))) {
        if (system::realPath(copy) != system::realPath(provider.path) &&
            suits(system::inspectElf(copy, system::ElfDetail::Symbols))) {
            return copy;
        }
    }
    return std::nullopt;
}

void addRemedy(Finding& finding, const Dependency& provider,
               const std::optional<std::string>& better) {
    const std::string reason = whyChosen(provider);
    finding.evidence.push_back(text("{} was chosen because {}", provider.path, reason));
    if (better) {
        finding.evidence.push_back(text("{} has what is needed", *better));
        // Only a preloaded copy wins over an RPATH, or over one that the program brings.
        const bool pathDecides =
            reason.starts_with("LD_LIBRARY_PATH") || reason.starts_with("it is");
        finding.fixes.push_back(
            pathDecides ? system::prependCommand("LD_LIBRARY_PATH", system::parentOf(*better))
                        : system::prependCommand("LD_PRELOAD", *better));
    }
    finding.fixes.push_back(text("{} {}", better ? "Or upgrade" : "Upgrade", provider.path));
}

Finding explainVersion(const Dependency& needer, const Dependency& provider,
                       const std::string& version, const SpareCopies& spares) {
    Finding finding{.cause = "symbol-not-found",
                    .summary = text("{} needs {}, and {} has {}", system::fileNameOf(needer.path),
                                    version, provider.path, newestLike(provider.elf, version)),
                    .evidence = {text("version {} of {} is needed through {}", version,
                                      provider.name, needer.chain)}};
    if (version.starts_with("GLIBC_")) {
        finding.cause = "glibc-too-old";
        finding.evidence.push_back(text("this system has glibc {}", gnu_get_libc_version()));
        finding.fixes = {
            "Use a build made for an older system, build it here, or run it in a "
            "container of a newer one. Do not replace the system's libc"};
        return finding;
    }
    if (version.starts_with("GLIBCXX_") || version.starts_with("CXXABI_")) {
        finding.cause = "libstdcxx-too-old";
    } else if (version.starts_with("OPENCL_")) {
        finding.cause = "icd-loader-too-old";
    }
    addRemedy(finding, provider, betterCopy(provider, spares, [&](const ElfFile& elf) {
                  return definesVersion(elf, version);
              }));
    return finding;
}

bool comesFromPython(const ElfSymbol& symbol) {
    return symbol.name.starts_with("Py") || symbol.name.starts_with("_Py");
}

std::string readable(const ElfSymbol& symbol) {
    const std::unique_ptr<char, void (*)(void*)> demangled(
        symbol.name.starts_with("_Z")
            ? abi::__cxa_demangle(symbol.name.c_str(), nullptr, nullptr, nullptr)
            : nullptr,
        std::free);
    return demangled ? text("{} ({})", symbol.name, demangled.get()) : symbol.name;
}

/// Every symbol that the tree defines, with its versions.
class Scope {
  public:
    explicit Scope(const DependencyTree& tree) {
        for (const Dependency& library : tree.libraries) {
            for (const ElfSymbol& symbol : library.elf.symbols) {
                if (symbol.defined) {
                    versions_.emplace(symbol.name, symbol.version);
                }
            }
        }
    }

    bool resolves(const ElfSymbol& wanted) const {
        const auto matches = versions_.equal_range(wanted.name);
        return std::any_of(matches.first, matches.second, [&](const auto& match) {
            return wanted.version.empty() || match.second.empty() || match.second == wanted.version;
        });
    }

  private:
    std::unordered_multimap<std::string_view, std::string_view> versions_;
};

const Dependency* providerOf(const std::string& version, const Dependency& needer,
                             const DependencyTree& tree) {
    for (const system::ElfVersionNeed& need : needer.elf.versionsNeeded) {
        if (need.version == version) {
            return tree.find(need.library);
        }
    }
    return nullptr;
}

Finding explainSymbols(const Dependency& needer, const std::vector<ElfSymbol>& symbols,
                       const DependencyTree& tree, const SpareCopies& spares, Host host) {
    const ElfSymbol& first = symbols.front();
    Finding finding{.cause = "symbol-not-found",
                    .summary = text("{} needs the symbol {}, which nothing that it loads defines",
                                    system::fileNameOf(needer.path), first.name),
                    .evidence = {"needed by " + needer.chain}};
    for (size_t i = 0; i < std::min(symbols.size(), symbolsShown); ++i) {
        finding.evidence.push_back("undefined: " + readable(symbols[i]));
    }
    if (symbols.size() > symbolsShown) {
        finding.evidence.push_back(text("and {} more", symbols.size() - symbolsShown));
    }
    const auto hasFirst = [&](const ElfFile& elf) {
        return elf.defines(first.name, first.version);
    };
    if (const Dependency* provider = providerOf(first.version, needer, tree)) {
        addRemedy(finding, *provider, betterCopy(*provider, spares, hasFirst));
        return finding;
    }
    for (size_t i = 1; i < tree.libraries.size(); ++i) {
        if (const auto better = betterCopy(tree.libraries[i], spares, hasFirst)) {
            addRemedy(finding, tree.libraries[i], better);
            return finding;
        }
    }
    if (host == Host::NewProcess) {
        finding.certainty = Certainty::Likely;
        finding.evidence.push_back("the program that loads it could still define them itself");
    }
    finding.fixes = {
        text("Rebuild {} against the libraries that are installed, or install the "
             "versions that it was built with",
             system::fileNameOf(needer.path))};
    if (system::contains(readable(first), "std::string") || system::contains(first.name, "cxx11")) {
        finding.fixes.push_back(
            "The symbol involves std::string, so check that both sides were "
            "built with the same _GLIBCXX_USE_CXX11_ABI");
    }
    return finding;
}

}  // namespace

Findings checkVersions(const DependencyTree& tree, const SpareCopies& spares) {
    struct Shortfall {
        const Dependency* needer = nullptr;
        std::string version;
    };
    std::map<const Dependency*, Shortfall> highest;
    for (const Dependency& needer : tree.libraries) {
        for (const system::ElfVersionNeed& need : needer.elf.versionsNeeded) {
            const Dependency* provider = tree.find(need.library);
            // The dynamic loader only warns about a library that has no versions at all.
            if (need.weak || !provider || provider->elf.versionsDefined.empty() ||
                definesVersion(provider->elf, need.version)) {
                continue;
            }
            if (system::versionLess(highest[provider].version, need.version)) {
                highest[provider] = {&needer, need.version};
            }
        }
    }
    Findings findings;
    for (const auto& [provider, shortfall] : highest) {
        if (shortfall.needer) {
            findings.push_back(
                explainVersion(*shortfall.needer, *provider, shortfall.version, spares));
        }
    }
    return findings;
}

Findings checkSymbols(const DependencyTree& tree, const SpareCopies& spares, Host host) {
    const Scope scope(tree);
    const auto hostDefines = [&](const ElfSymbol& symbol) {
        return host == Host::NewProcess
                   ? comesFromPython(symbol)
                   : symbol.version.empty() && dlsym(RTLD_DEFAULT, symbol.name.c_str()) != nullptr;
    };
    Findings findings;
    for (const Dependency& needer : tree.libraries) {
        std::vector<ElfSymbol> undefined;
        for (const ElfSymbol& symbol : needer.elf.symbols) {
            if (needer.alreadyLoaded || symbol.defined || symbol.weak || scope.resolves(symbol)) {
                continue;
            }
            const Dependency* provider = providerOf(symbol.version, needer, tree);
            const bool alreadyExplained = provider && !provider->elf.versionsDefined.empty() &&
                                          !definesVersion(provider->elf, symbol.version);
            if (!alreadyExplained && !hostDefines(symbol)) {
                undefined.push_back(symbol);
            }
        }
        if (!undefined.empty()) {
            findings.push_back(explainSymbols(needer, undefined, tree, spares, host));
        }
    }
    return findings;
}

bool isPythonExtension(const DependencyTree& tree) {
    const std::vector<ElfSymbol>& symbols = tree.libraries.front().elf.symbols;
    return std::any_of(symbols.begin(), symbols.end(), comesFromPython);
}

}  // namespace anyfire::loader
