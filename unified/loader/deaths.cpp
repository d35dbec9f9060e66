#include "loader/deaths.hpp"

#include <algorithm>
#include <csignal>

#include "loader/explain_library.hpp"
#include "loader/findings.hpp"
#include "loader/settings.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace anyfire::loader {
namespace {

using system::fileNameOf;

/// The libraries on the stack at a crash, innermost first, but for those that every stack has.
Strings librariesAtCrash(const Attempt& attempt) {
    Strings libraries = attempt.report.stack;
    std::erase_if(libraries, [](const std::string& path) {
        const std::string name = fileNameOf(path);
        return name == "probe" || name.starts_with("libc.so") || name.starts_with("ld-") ||
               name.starts_with("libstdc++") || name.starts_with("libgcc_s") ||
               !path.starts_with('/');
    });
    return libraries;
}

Finding explainHang(const Attempt& attempt, const std::string& culprit, bool isDriver) {
    const double seconds = std::chrono::duration<double>(probeDeadline()).count();
    Finding finding{.cause = "plugin-hung",
                    .summary = text("{} did not answer within {:g} s", culprit, seconds),
                    .fixes = {longerDeadlineFix()}};
    if (!attempt.report.causeIfFatal.empty()) {
        finding.cause = attempt.report.causeIfFatal;
        finding.certainty = Certainty::Likely;
        finding.summary = text("{} took more than {:g} s", attempt.report.lastStep, seconds);
    } else if (isDriver) {
        finding.cause = "driver-hung";
        finding.fixes.insert(
            finding.fixes.begin(),
            "sudo dmesg | grep -E 'NVRM|Xid|amdgpu|i915'  # if the GPU is stuck, reboot");
        if (system::variable("CUDA_MPS_PIPE_DIRECTORY")) {
            finding.fixes.insert(finding.fixes.begin(),
                                 "unset CUDA_MPS_PIPE_DIRECTORY  # if its daemon is stuck");
        }
    }
    return finding;
}

/// For a step that named its own cause: one that tries a library other than the driver.
Finding explainFatalStep(const Attempt& attempt) {
    if (attempt.report.causeIfFatal == "blas-kernel-not-found") {
        return {
            .cause = attempt.report.causeIfFatal,
            // MKL exits when it lacks a kernel; a crash can have other causes.
            .certainty = attempt.outcome.end == system::Outcome::End::Signalled
                             ? Certainty::Likely
                             : Certainty::Confirmed,
            .summary =
                "the BLAS library ends the process at its first call, as it would at a "
                "program's first matrix product",
            .fixes = {"Complete the BLAS install (with MKL, its core and kernel libraries), or set "
                      "ANYFIRE_BLAS_LIBRARY and ANYFIRE_LAPACK_LIBRARY to another"}};
    }
    return {.cause = attempt.report.causeIfFatal,
            .summary = text("the probe process {} while {}", attempt.outcome.describeEnd(),
                            attempt.report.lastStep),
            .fixes = {"Reinstall that library"}};
}

/// PoCL aborts at its first launch without a linker.
Finding explainNoLinker(const std::string& culprit) {
    return {.cause = "kernel-compile-failed",
            .summary = text("{} links each kernel with ld, which is not on PATH", culprit),
            .fixes = {system::exists("/usr/bin/ld") ? system::prependCommand("PATH", "/usr/bin")
                                                    : "sudo apt install binutils"}};
}

Finding blame(const char* cause, const std::string& culprit, const Attempt& attempt) {
    Finding finding{.cause = cause,
                    .summary = text("{} ended the process that tried it, which {}", culprit,
                                    attempt.outcome.describeEnd()),
                    .fixes = {text("Reinstall {}, or change to another version", culprit)}};
    // PoCL aborts without it. Drivers look at the real root, and not at the replaceable one.
    if (!system::isDirectory("/sys/devices")) {
        finding.certainty = Certainty::Likely;
        finding.evidence.emplace_back("/sys is not mounted, and drivers look there for devices");
        finding.fixes.insert(finding.fixes.begin(), "sudo mount -t sysfs sysfs /sys");
    }
    if (system::variable("LD_PRELOAD")) {
        finding.certainty = Certainty::Likely;
        finding.fixes.insert(finding.fixes.begin(), "unset LD_PRELOAD");
    }
    return finding;
}

/// A library that dies as it loads may be sound itself, and need a file that is cut short.
std::optional<Finding> explainFatalLoad(const Attempt& attempt) {
    constexpr std::string_view verb = "loading ";
    const std::string& step = attempt.report.lastStep;
    if (!step.starts_with(verb) || attempt.outcome.end != system::Outcome::End::Signalled ||
        attempt.outcome.code != SIGBUS) {
        return std::nullopt;
    }
    const std::string library = step.substr(verb.size());
    for (Finding blocker : explainLibrary(library, Host::NewProcess).blockers) {
        if (blocker.cause == "plugin-corrupt") {
            blocker.summary = text("{} cannot be loaded: {}", library, blocker.summary);
            return blocker;
        }
    }
    return std::nullopt;
}

/// The plugin calls the dynamic loader, but is not to blame for what happens inside it.
bool diedInDynamicLoader(const Attempt& attempt) {
    return std::any_of(attempt.report.stack.begin(), attempt.report.stack.end(),
                       [](const std::string& path) { return fileNameOf(path).starts_with("ld-"); });
}

Finding explainCrash(const Attempt& attempt, const std::string& culprit, bool isDriver) {
    if (const std::optional<Finding> damage = explainFatalLoad(attempt)) {
        return *damage;
    }
    if (!attempt.report.causeIfFatal.empty()) {
        return explainFatalStep(attempt);
    }
    if (system::contains(attempt.outcome.errors, "\"ld\" doesn't exist")) {
        return explainNoLinker(culprit);
    }
    // A driver was running, but the stack may show that it was not the one to fail.
    const Strings libraries = librariesAtCrash(attempt);
    const std::string innermost = libraries.empty() ? "" : libraries.front();
    if (fileNameOf(innermost).starts_with("libnvrtc")) {
        return blame("kernel-compile-failed", "the compiler " + innermost, attempt);
    }
    if (libraries.size() == 1 && fileNameOf(innermost).starts_with("libaf") &&
        !diedInDynamicLoader(attempt)) {
        return blame("plugin-crashed", "the plugin " + innermost, attempt);
    }
    return blame(isDriver ? "driver-crashed" : "plugin-crashed", culprit, attempt);
}

}  // namespace

Strings howItEnded(const Attempt& attempt) {
    Strings evidence = {"the probe process " + attempt.outcome.describeEnd()};
    if (!attempt.report.lastStep.empty()) {
        evidence.push_back("its last step: " + attempt.report.lastStep);
    }
    if (const Strings libraries = librariesAtCrash(attempt); !libraries.empty()) {
        evidence.push_back("it was in " + system::join(libraries, ", called from "));
    }
    addLog(evidence, "stdout", attempt.outcome.output);
    addLog(evidence, "stderr", attempt.outcome.errors);
    return evidence;
}

bool killedFromOutside(const system::Outcome& outcome) {
    constexpr int signals[] = {SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGSYS, SIGXCPU, SIGXFSZ};
    return outcome.end == system::Outcome::End::Signalled &&
           std::find(std::begin(signals), std::end(signals), outcome.code) != std::end(signals);
}

Finding explainDeath(const Attempt& attempt, const std::string& plugin, const std::string& driver) {
    if (killedFromOutside(attempt.outcome)) {
        return unknownFailure(text("the probe process {}, which points to a limit, a sandbox or "
                                   "another process",
                                   attempt.outcome.describeEnd()),
                              howItEnded(attempt));
    }
    const bool isDriver = !driver.empty();
    const std::string culprit = isDriver ? "the driver " + driver : "the plugin " + plugin;
    Finding finding = attempt.hung() ? explainHang(attempt, culprit, isDriver)
                                     : explainCrash(attempt, culprit, isDriver);
    const Strings ending = howItEnded(attempt);
    finding.evidence.insert(finding.evidence.end(), ending.begin(), ending.end());
    addCircumstances(finding.evidence);
    return finding;
}

Finding explainConflict(const Attempt& attempt, const std::string& driver, const Strings& kept) {
    Finding finding{
        .cause = "icd-conflict",
        .summary = text("{} works alone, but not in one process with {}, so it is left out", driver,
                        system::join(kept, " and ")),
        .evidence = howItEnded(attempt)};
    for (const std::string& choice : {kept.front(), driver}) {
        finding.fixes.push_back(
            text("export OCL_ICD_VENDORS={}  # to use this one alone", system::shellQuote(choice)));
    }
    return finding;
}

}  // namespace anyfire::loader
