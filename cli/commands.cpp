#include "commands.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <future>

#include "json_output.hpp"
#include "overview.hpp"
#include "text_output.hpp"

namespace anyfire::cli {
namespace {

/// The library tells stderr when it passes over a GPU, which the report is about to say in full.
class QuietErrors {
  public:
    QuietErrors() : saved_(fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) {
        if (!std::getenv("ANYFIRE_TRACE") && !std::getenv("AF_TRACE")) {
            const int nowhere = open("/dev/null", O_WRONLY);
            dup2(nowhere, STDERR_FILENO);
            close(nowhere);
        }
    }
    ~QuietErrors() {
        dup2(saved_, STDERR_FILENO);
        close(saved_);
    }

  private:
    int saved_;
};

/// Side by side, unless this process may start no thread.
constexpr std::launch inParallel = std::launch::async | std::launch::deferred;

Overview gather(anyfire_depth depth) {
    rescan();
    std::vector<std::future<Status>> statuses;
    for (const std::string& name : installedBackends()) {
        statuses.push_back(std::async(inParallel, [=] { return status(name, depth); }));
    }
    Overview overview;
    for (std::future<Status>& result : statuses) {
        overview.backends.push_back(result.get());
    }
    try {
        const QuietErrors quiet;
        overview.selection = selection();
    } catch (const af::exception& error) {
        overview.selectionError = error.what();
    }
    return overview;
}

int report(const Status& status, const Output& output, Subject subject) {
    if (output.json) {
        printJson(status);
    } else {
        printStatus(status, subject, output.verbose);
    }
    return status.available ? exitSuccess : exitUnavailable;
}

void report(const Overview& overview, const Output& output) {
    if (output.json) {
        printJson(overview);
    } else {
        printOverview(overview, output.verbose);
    }
}

}  // namespace

int runInfo(const Output& output) {
    const Overview overview = gather(ANYFIRE_QUICK);
    report(overview, output);
    return overview.selection ? exitSuccess : exitUnavailable;
}

int runWhy(const std::string& backend, const Output& output) {
    rescan();
    return report(status(backend, ANYFIRE_THOROUGH), output, Subject::Backend);
}

int runLibrary(const std::string& path, const Output& output) {
    return report(explainLibrary(path, ANYFIRE_NEW_PROCESS), output, Subject::Library);
}

int runDoctor(const std::vector<std::string>& required, const Output& output) {
    std::future<Status> machine = std::async(inParallel, inspectMachine);
    Overview overview = gather(ANYFIRE_THOROUGH);
    overview.machine = machine.get();
    for (const std::string& name : required) {
        const auto known =
            std::find_if(overview.backends.begin(), overview.backends.end(),
                         [&](const Status& status) { return status.backend == name; });
        overview.required.push_back(
            known != overview.backends.end() ? *known : status(name, ANYFIRE_THOROUGH));
    }
    report(overview, output);
    const bool met = std::all_of(overview.required.begin(), overview.required.end(),
                                 [](const Status& status) { return status.available; });
    return met ? exitSuccess : exitUnavailable;
}

}  // namespace anyfire::cli
