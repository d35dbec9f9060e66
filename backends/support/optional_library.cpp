#include "support/optional_library.hpp"

#include "support/failure.hpp"
#include "system/damaged_library.hpp"
#include "system/environment.hpp"
#include "system/exposure.hpp"
#include "system/files.hpp"
#include "system/library_search.hpp"
#include "system/text.hpp"

namespace anyfire::support {
namespace {

using system::Strings;

constexpr const char* cause = "math-library-not-found";

/// Thrown with all that a report needs.
class Missing : public Failure {
  public:
    explicit Missing(Finding finding)
        : Failure(AFP_UNAVAILABLE,
                  text("{} ({}). Fix: {}. {}", finding.summary, cause, finding.fixes.front(),
                       system::join(finding.evidence, "; "))),
          finding_(std::move(finding)) {}

    const Finding& finding() const { return finding_; }

  private:
    Finding finding_;
};

Finding absenceOf(const OptionalLibrary& library, const Strings& evidence, const std::string& fix) {
    return {.cause = cause,
            .summary = text("{} could not be loaded, so {} will fail", library.title,
                            library.functionsLost),
            .evidence = evidence,
            .fixes = {fix},
            .blocks = false};
}

/// What ships with the plugin, in its folder or the one above, comes before the system's.
Strings filesNamed(const std::string& soname) {
    Strings files;
    const std::string own = system::parentOf(system::fileHolding(cause));
    for (const std::string& folder : {own, system::parentOf(own)}) {
        if (const std::string path = system::joinPath(folder, soname); system::exists(path)) {
            files.push_back(path);
        }
    }
    for (const system::LibraryLocation& location : system::findLibrary(soname)) {
        system::addOnce(files, location.path);
    }
    return files;
}

/// Offers each file to `accept` until it takes one.
template <class Accept>
void search(const OptionalLibrary& library, const Accept& accept) {
    const std::optional<std::string> chosen = system::pathVariable(library.variable);
    const Strings names =
        chosen ? Strings{*chosen} : Strings(library.sonames.begin(), library.sonames.end());
    Strings evidence;
    for (const std::string& name : names) {
        const bool isPath = system::contains(name, "/");
        const Strings files = isPath ? Strings{system::absolutePath(name)} : filesNamed(name);
        if (files.empty()) {
            evidence.push_back(text("{} is not on the library path", name));
        }
        for (const std::string& file : files) {
            try {
                if (!system::exists(file)) {
                    throw Failure(AFP_UNAVAILABLE, text("{} does not exist", file));
                }
                if (const auto exposure = system::addedExposureOf({file})) {
                    throw Failure(AFP_UNAVAILABLE,
                                  text("{} is not loaded: {}", file, exposure->words));
                }
                accept(file);
                return;
            } catch (const Failure& failure) {
                if (failure.result() == AFP_OUT_OF_MEMORY) {
                    throw;  // The next choice may be far slower, and nobody would know why.
                }
                system::addOnce(evidence, failure.what());
            }
        }
    }
    const std::string fix =
        chosen ? text("set {} to a working library file, or unset it", library.variable)
               : text("{}, or set {} to its file", library.installation, library.variable);
    throw Missing(absenceOf(library, evidence, fix));
}

}  // namespace

void OptionalLibrary::load(void (*bind)(const Library&, void*), void* context) const {
    search(*this, [&](const std::string& file) {
        if (const auto damage = system::findDamage(file)) {
            throw Failure(AFP_UNAVAILABLE, *damage);
        }
        if (requireRoom != nullptr) {
            requireRoom(file);
        }
        bind(Library::open(file), context);
    });
}

void OptionalLibrary::report(const Report& report, afp_open_depth depth, Trial (*trial)(),
                             const char* causeIfFatal) const {
    report.dependsOnVariable(variable);
    try {
        Trial found;
        search(*this, [&](const std::string& file) { found.path = file; });
        if (depth == AFP_OPEN_THOROUGH) {
            report.step(text("trying {} ({})", title, found.path), causeIfFatal);
            found = trial();
        }
        report.component(title, found.path, found.version);
    } catch (const Missing& missing) {
        report.finding(missing.finding());
        report.missingComponent(title, cause);
    } catch (const Failure& failure) {
        if (failure.result() != AFP_OUT_OF_MEMORY) {
            throw;
        }
        report.finding(absenceOf(*this, {failure.what()}, "raise the limit on memory"));
        report.missingComponent(title, cause);
    }
}

}  // namespace anyfire::support
