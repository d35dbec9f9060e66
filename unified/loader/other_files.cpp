#include "loader/other_files.hpp"

#include <elf.h>

#include <algorithm>

#include "system/files.hpp"
#include "system/text.hpp"

namespace anyfire::loader {
namespace {

using system::contains;

constexpr size_t sampleBytes = 4096;
constexpr const char* nameTheLibrary = "Name a shared library (.so), such as the one in the error";

bool isText(std::string_view bytes) {
    return std::all_of(bytes.begin(), bytes.end(), [](unsigned char byte) {
        return byte >= ' ' || byte == '\t' || byte == '\n' || byte == '\r' || byte == '\f';
    });
}

bool isLibraryName(std::string_view word) {
    return word.ends_with(".so") || contains(word, ".so.");
}

Finding notALibrary(const std::string& path, std::string_view kind, const std::string& fix) {
    return {.cause = "plugin-corrupt",
            .summary = text("{} is {}, not a shared library", path, kind),
            .fixes = {fix}};
}

std::string askInsteadAbout(const std::string& library, const std::string& namedIn) {
    const std::string beside = system::joinPath(system::parentOf(namedIn), library);
    const bool isBeside = !library.starts_with('/') && system::exists(beside);
    return text("anyfire doctor --library {}  # the library that it names",
                system::shellQuote(isBeside ? beside : library));
}

Finding explainText(const std::string& path, const std::string& sample) {
    if (sample.starts_with("version https://git-lfs")) {
        return notALibrary(path, "a Git LFS pointer",
                           text("git -C {} lfs pull", system::shellQuote(system::parentOf(path))));
    }
    const system::Strings words = system::splitList(sample, " \t\r\n(),");
    const auto command = std::find_if(words.begin(), words.end(), [](const std::string& word) {
        return word == "INPUT" || word == "GROUP";
    });
    if (command != words.end() && isLibraryName(system::fileNameOf(path))) {
        const auto library = std::find_if(command, words.end(), isLibraryName);
        return notALibrary(
            path, "a script that only the linker reads",
            library == words.end() ? nameTheLibrary : askInsteadAbout(*library, path));
    }
    // An .icd file, or a link that was copied or checked out as text.
    if (words.size() == 1 && isLibraryName(words.front())) {
        return notALibrary(path, text("a text file that names {}", words.front()),
                           askInsteadAbout(words.front(), path));
    }
    return notALibrary(path, "a text file",
                       isLibraryName(system::fileNameOf(path))
                           ? "Download or build it again: text, such as an error page, was saved "
                             "in its place"
                           : nameTheLibrary);
}

}  // namespace

std::optional<Finding> explainOtherFile(const std::string& path, const system::ElfFile& elf) {
    if (elf.problem != system::ElfProblem::Corrupt &&
        elf.problem != system::ElfProblem::NotLibrary) {
        return std::nullopt;
    }
    const std::string sample = system::readStart(path, sampleBytes).value_or("");
    if (elf.problem == system::ElfProblem::Corrupt && sample.starts_with(ELFMAG)) {
        return std::nullopt;
    }
    if (system::isDirectory(path)) {
        return notALibrary(path, "a folder", nameTheLibrary);
    }
    Finding finding;
    if (sample.starts_with("!<arch>\n")) {
        finding = notALibrary(path, "a static archive", nameTheLibrary);
    } else if (!sample.empty() && isText(sample)) {
        finding = explainText(path, sample);
    } else if (!isLibraryName(system::fileNameOf(path))) {
        finding = notALibrary(path, "some other kind of file", nameTheLibrary);
    } else {
        return std::nullopt;
    }
    finding.evidence = {elf.detail};
    return finding;
}

}  // namespace anyfire::loader
