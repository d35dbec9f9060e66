#include "loader/machine.hpp"

#include <gnu/libc-version.h>
#include <sys/utsname.h>

#include "loader/build_tools.hpp"
#include "loader/findings.hpp"
#include "loader/install.hpp"
#include "system/elf.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/host_kind.hpp"
#include "system/library_search.hpp"
#include "system/root.hpp"
#include "system/text.hpp"

namespace anyfire::loader {
namespace {

using system::LibraryLocation;

std::string describeSystem() {
    const std::string name = system::osRelease("PRETTY_NAME");
    utsname kernel{};
    uname(&kernel);
    const system::HostKind host = system::hostKind();
    return text("{}, {}, kernel {}, glibc {}{}{}", name.empty() ? "Linux" : name, kernel.machine,
                kernel.release, gnu_get_libc_version(), host.isWsl ? ", under WSL" : "",
                host.inContainer() ? ", in a container" : "");
}

/// The places where programs and bindings look for ArrayFire.
std::vector<LibraryLocation> findArrayFires() {
    Strings prefixes = system::pathListVariable("AF_PATH");
    const size_t named = prefixes.size();
    prefixes.insert(prefixes.end(),
                    {system::rooted("/opt/arrayfire"), system::rooted("/usr/local")});
    std::vector<LibraryLocation> found;
    for (const char* stem : {"libaf", "libafcuda", "libafopencl", "libafcpu", "libafoneapi"}) {
        const std::string name = text("{}.so.3", stem);
        for (const LibraryLocation& copy : system::findLibrary(name)) {
            found.push_back(copy);
        }
        for (size_t i = 0; i < prefixes.size(); ++i) {
            for (const char* folder : {"lib64", "lib"}) {
                found.push_back({text("{}/{}/{}", prefixes[i], folder, name),
                                 i < named ? "AF_PATH" : "a place that bindings search"});
            }
        }
    }
    return found;
}

void addOtherArrayFires(Status& status) {
    const std::string ours = system::parentOf(frontLibraryPath());
    Strings folders = {ours};
    for (const LibraryLocation& copy : findArrayFires()) {
        const std::string real = system::realPath(copy.path);
        if (!system::exists(real) || !system::addOnce(folders, system::parentOf(real))) {
            continue;
        }
        const bool isOurs =
            system::inspectElf(real, system::ElfDetail::Symbols).defines("anyfire_get_status");
        const char* product = isOurs ? "AnyFire" : "ArrayFire";
        const std::string name = system::fileNameOf(real);
        const size_t digits = name.find_first_of("0123456789");
        status.components.push_back({text("other {}", product), true, copy.path,
                                     digits == std::string::npos ? "" : name.substr(digits)});
        status.warnings.push_back(
            {.cause = "other-arrayfire",
             .summary = text("another {} lies in {}, and a program may load it instead of this one",
                             product, system::parentOf(copy.path)),
             .evidence = {text("{}, found through {}", copy.path, copy.origin)},
             .fixes = {system::prependCommand("LD_LIBRARY_PATH", ours),
                       "export AF_PATH=" + system::shellQuote(system::parentOf(ours))}});
    }
}

}  // namespace

Status inspectMachine() {
    Status status{.backend = "machine", .summary = describeSystem()};
    status.components.push_back({"libaf", true, frontLibraryPath()});
    addOtherArrayFires(status);
    inspectBuildTools(status);
    addCircumstances(status.notes);
    conclude(status);
    return status;
}

}  // namespace anyfire::loader
