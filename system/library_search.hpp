// Where libraries lie, found without loading any.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "system/strings.hpp"

namespace anyfire::system {

struct LibraryLocation {
    std::string path;
    std::string origin;  ///< "LD_LIBRARY_PATH", "ld.so.cache" or "system folder"
};

/// The entries of LD_LIBRARY_PATH as the dynamic loader reads them, empty and relative ones too.
Strings libraryPathEntries();

/// Those of its folders that were added after this process started, which dlopen does not search.
Strings lateLibraryPathEntries();

/// The command that takes a folder off LD_LIBRARY_PATH; empty if it is not there.
std::string libraryPathRemoval(const std::string& folder);

/// The dynamic loader's built-in folders that exist, under the replaceable root.
Strings systemLibraryFolders();

/// Each distinct file of this name, sound or not, in the dynamic loader's order. Unlike the loader,
/// it never looks in the working directory or in glibc-hwcaps folders. Built-in places are under
/// the replaceable root.
std::vector<LibraryLocation> findLibrary(std::string_view fileName);

/// The same for every name that starts so, such as "libcudart.so".
std::vector<LibraryLocation> findLibrariesStartingWith(std::string_view prefix);

/// The absolute folders among a library's RPATH or RUNPATH entries, with $ORIGIN filled in.
Strings expandRunPath(const std::string& library, const Strings& entries);

/// The paths in an ld.so.cache file, of the builds that any processor can run.
Strings parseLoaderCache(std::string_view bytes);

/// The paths of the libraries that this process has loaded; in the probe, first those that
/// hostLibrariesVariable() passed on.
Strings mappedLibraries();

/// "NAME=value" that tells the probe which NVIDIA libraries the host program brought, as PyTorch
/// does, since a plugin prefers those to any on the search path.
std::string hostLibrariesVariable();

/// The first of them whose file name starts so.
std::optional<std::string> mappedLibrary(std::string_view prefix);

/// The absolute path of the library or program that holds this address.
std::string fileHolding(const void* address);

}  // namespace anyfire::system
