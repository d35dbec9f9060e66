// What a shared library's file says about itself. None of its code is run.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "system/strings.hpp"

namespace anyfire::system {

enum class ElfProblem {
    None,
    Missing,
    Unreadable,
    Empty,
    Corrupt,  ///< not ELF, cut short, or at odds with itself
    WrongArchitecture,
    NotLibrary,  ///< a folder, an object file, a static program
};

struct ElfVersionNeed {
    std::string library;
    std::string version;
    bool weak = false;
};

struct ElfSymbol {
    std::string name;
    std::string version;  ///< empty if it has none
    bool defined = false;
    bool weak = false;
};

struct ElfFile {
    ElfProblem problem = ElfProblem::None;
    std::string detail;  ///< the problem in words

    bool hasAuditors = false;    ///< libraries that the dynamic loader runs even when it only lists
    bool refusesDlopen = false;  ///< a program, or a library that was linked with -z nodlopen
    std::string soname;
    Strings needed;
    Strings searchPath;       ///< DT_RUNPATH, or else DT_RPATH, with $ORIGIN as written
    bool hasRunPath = false;  ///< LD_LIBRARY_PATH comes before a DT_RUNPATH, but after a DT_RPATH
    std::vector<ElfVersionNeed> versionsNeeded;
    Strings versionsDefined;
    std::vector<ElfSymbol> symbols;  ///< only with ElfDetail::Symbols

    bool sound() const { return problem == ElfProblem::None; }
    /// Any version will do where `version` is empty.
    bool defines(std::string_view name, std::string_view version = {}) const;
};

enum class ElfDetail { Headers, Symbols };

ElfFile inspectElf(const std::string& path, ElfDetail detail = ElfDetail::Headers);
ElfFile parseElf(std::string_view bytes, ElfDetail detail);

/// "x86-64" or "aarch64": what this code was built for.
std::string hostArchitecture();

}  // namespace anyfire::system
