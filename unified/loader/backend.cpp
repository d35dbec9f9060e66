#include "loader/backend.hpp"

#include <new>

#include "loader/cache_directory.hpp"
#include "loader/explain_library.hpp"
#include "loader/findings.hpp"
#include "loader/fork.hpp"
#include "loader/plugin_search.hpp"
#include "loader/verdicts.hpp"
#include "system/cuda_driver.hpp"
#include "system/damaged_library.hpp"
#include "system/text.hpp"
#include "system/trace.hpp"

namespace anyfire::loader {
namespace {

using Kind = Record::Kind;

int resolve(int device, const Report& report) {
    return device == anyDevice ? defaultDevice(report.devices) : device;
}

/// Whether the report settles the question, or a probe must still try that device.
bool answers(const Report& report, std::optional<int> trial) {
    if (!trial || (!report.usable && !report.triedDevice)) {
        return true;
    }
    // One kernel that ran vouches for the driver and the compiler, whichever device ran it.
    return report.usable ? report.triedDevice.has_value()
                         : report.triedDevice == resolve(*trial, report);
}

/// Ends the report with what is wrong with the plugin's file or its dependencies.
void adopt(const Status& library, Report& report) {
    report.headline = library.cause;
    for (const Finding& blocker : library.blockers) {
        report.add(recordOf(Kind::Blocker, blocker));
    }
    for (const std::string& note : library.notes) {
        report.add({Kind::Note, {note}});
    }
    report.add(finishedRecord(false));
}

/// Ends the report if dlopen would die on a dependency that is cut short.
bool checkDependencyFiles(const std::string& plugin, Host host, Report& report) {
    if (system::findDamage(plugin)) {
        if (const Status library = explainLibrary(plugin, host); !library.available) {
            adopt(library, report);
        }
    }
    return !report.finished;
}

}  // namespace

Status Backend::status() {
    const std::lock_guard lock(mutex_);
    learn(std::nullopt);
    return describe(*known_.report);
}

Status onFirstFreeDevice(int device, const std::function<Status(int)>& attempt) {
    Status first = attempt(device);
    if (device != anyDevice || first.cause != "device-busy" || first.devices.empty() ||
        first.devices[defaultDevice(first.devices)].isDefault) {
        return first;
    }
    for (int index = 1; index < std::ssize(first.devices); ++index) {
        Status next = attempt(index);
        if (next.blockers.empty()) {
            next.warnings.insert(next.warnings.begin(), first.blockers.begin(),
                                 first.blockers.end());
            next.summary = text("{} devices, of which {} is the first that is free",
                                first.devices.size(), index);
            return next;
        }
        first.blockers.insert(first.blockers.end(), next.blockers.begin(), next.blockers.end());
    }
    return first;
}

Status Backend::examine(int device) {
    const std::lock_guard lock(mutex_);
    return onFirstFreeDevice(device, [this](int index) {
        std::optional<Report> report = locate();
        if (!report) {
            // A device in exclusive mode would refuse the probe only because this process holds it.
            report = probeOrLoad({path_, true, inUse_ ? std::nullopt : std::optional(index)});
        }
        if (!known_.open) {
            known_.report = report;
        }
        return describe(*report);
    });
}

Status Backend::open(int device) {
    const std::lock_guard lock(mutex_);
    learn(device);
    if (known_.report->usable && !known_.open && !forked_) {
        known_.report = contactHere(*known_.report);
        if (!known_.open) {
            forgetVerdict(path_);
        }
    }
    return describe(*known_.report);
}

Status Backend::openDevice(int index, const ReportingCall& call) {
    const std::lock_guard lock(mutex_);
    Report report = known_.report.value_or(Report());
    if (explained(*table_, report.sink(), call)) {
        inUse_ = true;
        return describe(report);
    }
    report.add({Kind::Trial, {std::to_string(index)}});
    report.add(finishedRecord(false));
    if (!inUse_) {
        known_ = {report};
        forgetVerdict(path_);
    }
    return describe(report);
}

void Backend::forget() {
    const std::lock_guard lock(mutex_);
    if (!inUse_) {
        known_ = {.stale = true};
    }
}

void Backend::noteFork() {
    if (mutex_.try_lock()) {
        mutex_.unlock();
    } else {
        // Its holder does not exist here, and may have left any of this half written.
        new (&mutex_) std::mutex;
        new (&known_) Knowledge;
        if (!table_) {
            new (&path_) std::string;
            new (&searchNotes_) Strings;
        }
    }
    if (driversStarted_) {
        forked_ = true;
        refuseAfterFork(*table_);
    }
}

void Backend::learn(std::optional<int> trial) {
    if (forked_) {
        known_.report.emplace().fail(explainFork(name_));
    } else if (!known_.open && !(known_.report && answers(*known_.report, trial))) {
        known_.report = investigate(trial);
    }
}

Report Backend::investigate(std::optional<int> trial) {
    if (std::optional<Report> failure = locate()) {
        return *failure;
    }
    if (!known_.report && !known_.stale && id_ != AF_BACKEND_CPU) {
        known_.report = recallVerdict(path_);
        if (known_.report && answers(*known_.report, trial)) {
            return *known_.report;
        }
    }
    // Our own plugins run no vendor code before contact. Anyone else's might, even as it loads.
    if (id_ <= AF_BACKEND_OPENCL) {
        Report surveyed;
        if (!loadHere(surveyed)) {
            return surveyed;
        }
        survey(*table_, surveyed.sink());
        if (surveyed.drivers.empty()) {
            return contactHere(surveyed);
        }
    }
    return probeOrLoad({path_, false, trial, known_.report.value_or(Report()).avoided});
}

Report Backend::probeOrLoad(const ProbeRequest& request) {
    Report report;
    if (!table_ && !checkDependencyFiles(path_, Host::NewProcess, report)) {
        return report;
    }
    report = probe(request);
    if (report.started) {
        explainLoadError(report, false);
        rememberVerdict(path_, report);
        return report;
    }
    if (known_.open || forked_) {
        return known_.report.value_or(report);
    }
    if (!loadHere(report)) {
        return report;
    }
    survey(*table_, report.sink());
    return contactHere(report);
}

std::optional<Report> Backend::locate() {
    if (table_) {
        return std::nullopt;
    }
    const PluginFile file = findPlugin(name_);
    path_ = file.path;
    searchNotes_ = file.notes;
    if (!file.obstacle) {
        return std::nullopt;
    }
    Report report;
    report.fail(*file.obstacle);
    return report;
}

bool Backend::loadHere(Report& report) {
    if (table_) {
        return true;
    }
    if (!checkDependencyFiles(path_, Host::ThisProcess, report)) {
        return false;
    }
    table_ = loadPlugin(path_, report.sink());
    if (!table_) {
        explainLoadError(report, true);
        report.add(finishedRecord(false));
    }
    return table_.has_value();
}

Report Backend::contactHere(const Report& earlier) {
    Report report{.avoided = earlier.avoided, .drivers = earlier.drivers};
    if (!earlier.started) {
        report.warnings = earlier.warnings;  // That there was no probe.
    }
    if (loadHere(report)) {
        driversStarted_ = driversStarted_ || !report.drivers.empty();
        const bool usable =
            contact(*table_, AFP_OPEN_CONTACT, report.avoidedPaths(), report.sink());
        report.add(finishedRecord(usable && !report.devices.empty()));
    }
    known_.open = report.usable;
    trace(Topic::Load, "{} is {} in this process", name_, report.usable ? "open" : "unavailable");
    return report;
}

void Backend::explainLoadError(Report& report, bool here) const {
    if (!report.loadError) {
        return;
    }
    Status library = explainLibrary(path_, here ? Host::ThisProcess : Host::NewProcess);
    if (library.blockers.empty()) {
        library.blockers = {unknownFailure("the plugin does not load: " + *report.loadError, {})};
    }
    library.blockers.front().evidence.push_back("dlopen: " + *report.loadError);
    adopt(library, report);
}

Status Backend::describe(const Report& report) const {
    Report whole = report;
    whole.notes.insert(whole.notes.begin(), searchNotes_.begin(), searchNotes_.end());
    // A plugin that is missing, or that died, cannot say that a GPU is going unused.
    if (id_ == AF_BACKEND_CUDA && !report.usable && report.hardware.empty()) {
        whole.hardware = system::describeNvidiaGpus();
    }
    if (report.usable && !report.drivers.empty()) {
        if (const std::optional<Finding> warning = checkKernelCacheDirectory()) {
            whole.warnings.push_back(*warning);
        }
    }
    return statusOf(name_, path_, whole);
}

}  // namespace anyfire::loader
