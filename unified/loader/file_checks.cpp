#include "loader/file_checks.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "loader/findings.hpp"
#include "loader/install.hpp"
#include "system/exposure.hpp"
#include "system/files.hpp"
#include "system/ownership.hpp"
#include "system/text.hpp"

namespace anyfire::loader {
namespace {

using system::ElfProblem;
using system::shellQuote;

/// The outermost part of the path that denies this user; empty if none does.
std::string firstDenial(const std::string& path) {
    std::string denial;
    int wanted = R_OK;
    for (std::string place = path; place != system::parentOf(place);
         place = system::parentOf(place)) {
        if (faccessat(AT_FDCWD, place.c_str(), wanted, AT_EACCESS) != 0 && errno == EACCES) {
            denial = place;
        }
        wanted = X_OK;
    }
    return denial;
}

Finding explainUnreadable(const std::string& path, const std::string& error) {
    const std::string denial = firstDenial(system::realPath(path));
    if (denial.empty()) {
        return unknownFailure(text("{} cannot be read: {}", path, error), {});
    }
    return {.cause = "plugin-unreadable",
            .summary = text("this user may not read {}", path),
            .evidence = {text("open: {}", error),
                         text("{} denies it ({})", denial, system::describeOwnership(denial)),
                         text("this process runs as uid {}, gid {}", geteuid(), getegid())},
            .fixes = {"chmod a+rX " + shellQuote(denial)}};
}

Finding unsafe(const std::string& path, const system::Exposure& exposure) {
    return {.cause = "plugin-folder-unsafe",
            .summary = text("another user could replace {}, so it is not loaded", path),
            .evidence = {exposure.words},
            .fixes = {exposure.fix}};
}

}  // namespace

Finding explainUnsoundFile(const std::string& path, const system::ElfFile& elf) {
    const std::string seen = text("{}: {}", path, elf.detail);
    switch (elf.problem) {
        case ElfProblem::Missing:
            return {.cause = "plugin-not-found",
                    .summary = text("there is no file {}", path),
                    .evidence = {seen},
                    .fixes = {"Check the path"}};
        case ElfProblem::Unreadable: return explainUnreadable(path, elf.detail);
        case ElfProblem::WrongArchitecture:
            return {.cause = "plugin-wrong-architecture",
                    .summary = text("{} is built for another kind of processor", path),
                    .evidence = {seen},
                    .fixes = {text("Install the {} build of {}", system::hostArchitecture(),
                                   system::fileNameOf(path))}};
        default:
            return {.cause = "plugin-corrupt",
                    .summary = text("{} is not a usable shared library: {}", path, elf.detail),
                    .fixes = {text("Reinstall {}", path)}};
    }
}

std::optional<Finding> checkMount(const std::string& path) {
    struct statvfs mount {};
    if (statvfs(path.c_str(), &mount) != 0 || !(mount.f_flag & ST_NOEXEC)) {
        return std::nullopt;
    }
    return Finding{.cause = "plugin-on-noexec-mount",
                   .summary = text("{} lies on a file system that is mounted noexec", path),
                   .evidence = {"the dynamic loader cannot map code from such a mount"},
                   .fixes = {"Move it to another file system, or mount this one with exec"}};
}

std::optional<Finding> checkTrust(const std::string& path) {
    // Whoever can replace libaf already runs code in this process, so its own tree is held to no
    // higher standard than libaf is. On WSL's Windows drives, every file is open to all.
    const std::string& front = frontLibraryPath();
    const bool besideFront = system::parentOf(path) == privateFolder();
    if (const auto exposure = system::exposureOf({path})) {
        return besideFront && system::writableByAnyone(front)
                   ? std::nullopt
                   : std::optional(unsafe(path, *exposure));
    }
    struct stat installer {};
    stat(front.c_str(), &installer);
    const std::string real = system::realPath(path);
    for (const std::string& place : {real, system::parentOf(real), system::parentOf(path)}) {
        struct stat facts {};
        if (stat(place.c_str(), &facts) != 0) {
            continue;
        }
        const uid_t owner = facts.st_uid;
        const std::string seen = text("{} has {}", place, system::describeOwnership(place));
        if (owner != 0 && owner != geteuid() && owner != installer.st_uid) {
            return unsafe(path, {seen, "Copy it to a folder of your own"});
        }
        const bool trustedGroup = facts.st_gid == owner || facts.st_gid == installer.st_gid;
        if ((facts.st_mode & S_IWGRP) && !trustedGroup) {
            return unsafe(path, {seen, "chmod go-w " + shellQuote(place)});
        }
    }
    return std::nullopt;
}

}  // namespace anyfire::loader
