#include "loader/install.hpp"

#include "system/files.hpp"
#include "system/library_search.hpp"

namespace anyfire::loader {
namespace {

std::string prefix() { return system::parentOf(system::parentOf(frontLibraryPath())); }

}  // namespace

const char* release() { return "AnyFire " ANYFIRE_VERSION; }

const std::string& frontLibraryPath() {
    static const std::string& path =
        *new std::string(system::fileHolding(reinterpret_cast<const void*>(&frontLibraryPath)));
    return path;
}

std::string privateFolder() {
    // A program in bin/ that has these layers linked in finds them through the prefix.
    const std::string folder = system::parentOf(frontLibraryPath());
    return system::fileNameOf(folder) == "bin" ? system::joinPath(prefix(), "lib/anyfire")
                                               : system::joinPath(folder, "anyfire");
}

std::string probePath() { return system::joinPath(privateFolder(), "probe"); }

std::string toolCommand() {
    const std::string path = system::joinPath(prefix(), "bin/anyfire");
    return system::exists(path) ? system::shellQuote(path) : "anyfire";
}

}  // namespace anyfire::loader
