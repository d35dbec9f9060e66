#include <sys/stat.h>

#include "scripted_scene.hpp"

namespace anyfire::test {
namespace {

class Probe : public ScriptedScene {
  protected:
    Strings verdictFiles() const {
        return system::matchPaths(path("home/.cache/anyfire/verdicts/*"));
    }
};

TEST_F(Probe, ACrashingDriverIsNamedAndTheProgramGoesOn) {
    script("cuda", {"crash"});
    const Status status = why("cuda");
    EXPECT_TRUE(isStoppedBy(status, "driver-crashed"));
    for (const char* part :
         {"SIGSEGV", "the driver's last words", "last step: starting", ".d/d0"}) {
        EXPECT_TRUE(mentions(status, part));
    }
    EXPECT_TRUE(mentions(said({"compute", "active"}), "7425\nactive -> cpu:0"));
    EXPECT_FALSE(mentions(takeStarts("cuda"), "in host"));
}

TEST_F(Probe, ACrashWhereSysIsNotMountedPointsToThat) {
    script("opencl", {"crash"});
    const Outcome outcome =
        run({"unshare", "--map-root-user", "--mount", "sh", "-c",
             "mount -t tmpfs none /sys && \"$0\" why opencl", builtFile("bin/anyfire")});
    if (outcome.output.empty()) {
        GTEST_SKIP() << "this user may not mount a folder of its own: " << outcome.errors;
    }
    EXPECT_TRUE(mentions(outcome.output, "driver-crashed (likely)"));
    EXPECT_TRUE(mentions(outcome.output, "mount -t sysfs"));
}

TEST_F(Probe, ADriverThatExitsWithSuccessHasStillFailed) {
    script("cuda", {"exit"});
    const Status status = why("cuda");
    EXPECT_TRUE(isStoppedBy(status, "driver-crashed"));
    EXPECT_TRUE(mentions(status, "exited with status 0"));
    EXPECT_TRUE(mentions(status, "stdout: the driver gives up"));
}

TEST_F(Probe, AHangingDriverCostsOneDeadline) {
    script("cuda", {"hang"});
    set("ANYFIRE_PROBE_TIMEOUT", " 2,5 S");
    set("CUDA_MPS_PIPE_DIRECTORY", "/run/mps");
    const Status status = why("cuda");
    EXPECT_TRUE(isStoppedBy(status, "driver-hung"));
    EXPECT_TRUE(mentions(status, "within 2.5 s"));
    EXPECT_TRUE(mentions(status, "CUDA_MPS_PIPE_DIRECTORY=/run/mps"));
    EXPECT_TRUE(mentions(said({"compute"}), "7425"));
    EXPECT_EQ(takeStarts("cuda"), "d0 in probe\n");
}

TEST_F(Probe, ASlowMachineIsGivenMoreTimeAndNeverRisksTheProgram) {
    script("cuda", {"slow"});
    set("ANYFIRE_PROBE_TIMEOUT", "1ms");
    const Status status = why("cuda");
    EXPECT_TRUE(mentions(status.summary, "did not answer within 0.001 s"));
    EXPECT_FALSE(mentions(takeStarts("cuda"), "in host"));
    applyFix(status.fixes, "export ");
    EXPECT_TRUE(isAvailable(why("cuda")));

    set("ANYFIRE_PROBE_TIMEOUT", "never");
    applyFix(findingOf(why("cpu"), "bad-setting").fixes, "unset ");
    EXPECT_FALSE(hasFinding(why("cpu"), "bad-setting"));
}

TEST_F(Probe, AProgramThatIsSuspendedPastTheDeadlineStillGetsTheAnswer) {
    script("cuda", {"suspend-host"});
    set("ANYFIRE_PROBE_TIMEOUT", "2");
    EXPECT_TRUE(isAvailable(why("cuda")));
}

TEST_F(Probe, ADriverThatLacksALinkerIsNotSaidToBeBroken) {
    script("opencl", {"no-linker"});
    link(system::findProgram("bash"), "bare/bash");
    link(system::findProgram("env"), "bare/env");
    set("PATH", path("bare"));
    const Status status = why("opencl");
    EXPECT_TRUE(isStoppedBy(status, "kernel-compile-failed"));
    applyFix(status.fixes, "export ");
    EXPECT_TRUE(isAvailable(why("opencl")));
}

TEST_F(Probe, BadDriversDoNotCostTheGoodOnes) {
    script("opencl", {"hang", "good", "crash", "exit", "good"});
    set("ANYFIRE_PROBE_TIMEOUT", "3");
    EXPECT_EQ(said({"compute", "status=opencl", "device=1", "active"}),
              "compute -> 7425\n"
              "status=opencl -> available +driver-hung +driver-crashed +driver-crashed\n"
              "device=1 -> ok\n"
              "active -> opencl:1 (chosen automatically) cuda=plugin-not-found\n");
    const Strings starts = system::split(takeStarts("opencl"), "\n");
    EXPECT_EQ(std::count(starts.begin(), starts.end(), "d0 in probe"), 1);
}

TEST_F(Probe, ADriverThatDiesOnlyAtItsFirstKernelIsLeftOut) {
    script("opencl", {"crash-on-use", "good"});
    const std::string lines = said({"compute", "info"});
    EXPECT_TRUE(mentions(lines, "compute -> 7425"));
    EXPECT_TRUE(mentions(lines, "[0] d1"));
}

TEST_F(Probe, OfTwoDriversThatClashOneIsKept) {
    script("opencl", {"twin", "good", "twin"});
    const Status status = why("opencl");
    EXPECT_TRUE(isAvailable(status));
    EXPECT_EQ(status.devices.size(), 2u);
    EXPECT_TRUE(mentions(findingOf(status, "icd-conflict"), "registered more than once"));
    EXPECT_TRUE(mentions(said({"set=opencl", "compute"}), "compute -> 7425"));
}

TEST_F(Probe, WhenEveryDriverDiesEachIsABlocker) {
    script("opencl", {"crash", "exit"});
    const Status status = why("opencl");
    EXPECT_TRUE(isStoppedBy(status, "driver-crashed"));
    EXPECT_EQ(status.blockers.size(), 2u);
}

TEST_F(Probe, ACompilersLogIsKept) {
    script("cuda", {"no-compiler"});
    EXPECT_TRUE(isStoppedBy(why("cuda"), "kernel-compile-failed"));
    EXPECT_TRUE(mentions(said({"set=cuda"}), "line 1: the compiler's own words"));
    EXPECT_TRUE(mentions(client({"compute"}).errors, "line 1: the compiler's own words"));
}

TEST_F(Probe, AnUnexplainedFailureSaysSoAndShowsWhatIsUnusual) {
    script("cuda", {"fail"});
    set("CUDA_MODULE_LOADING", "EAGER");
    set("CUDA_LICENSE_KEY", "hush");
    set("UNRELATED", "hush");
    const Status status = why("cuda");
    EXPECT_TRUE(isStoppedBy(status, "unknown"));
    EXPECT_EQ(status.certainty, Certainty::Unknown);
    EXPECT_TRUE(mentions(status, "scriptedInit gave 1234"));
    EXPECT_TRUE(mentions(status, "CUDA_MODULE_LOADING=EAGER"));
    EXPECT_FALSE(mentions(status, "hush"));
    const Outcome limited =
        run({"bash", "-c", "ulimit -n 100; exec \"$0\" why cuda", builtFile("bin/anyfire")});
    EXPECT_TRUE(mentions(limited.output, "100 open files (ulimit -n)"));
}

TEST_F(Probe, AKillFromOutsideIsNotBlamedOnTheDriver) {
    script("cuda", {"killed"});
    const Status status = why("cuda");
    EXPECT_TRUE(isStoppedBy(status, "unknown"));
    EXPECT_TRUE(mentions(status, "SIGKILL"));
}

TEST_F(Probe, NoiseAndDaemonsFromADriverDoNoHarm) {
    script("cuda", {"chatty", "daemon"});
    EXPECT_TRUE(isAvailable(why("cuda")));
}

TEST_F(Probe, AHostThatIgnoresChildrenOrHasNoStdinStillGetsAnswers) {
    script("cuda", {"crash"});
    script("opencl", {"good"});
    EXPECT_TRUE(mentions(said({"ignore-children", "close-stdin", "status=cuda", "status=opencl"}),
                         "status=cuda -> driver-crashed\nstatus=opencl -> available\n"));
}

TEST_F(Probe, AGoodVerdictIsRememberedUntilSomethingChanges) {
    script("cuda", {"good"});
    const auto startsOfARun = [&] {
        EXPECT_TRUE(mentions(said({"compute", "active"}), "active -> cuda:0"));
        return takeStarts("cuda");
    };
    const std::string probed = "d0 in probe\nd0 in host\n";
    EXPECT_EQ(startsOfARun(), probed);
    EXPECT_EQ(startsOfARun(), "d0 in host\n");
    set("CUDA_VISIBLE_DEVICES", "0");
    EXPECT_EQ(startsOfARun(), probed);
    script("cuda", {"good again"});
    EXPECT_EQ(startsOfARun(), probed);
    for (const std::string& file : verdictFiles()) {
        write(file, system::readFile(file)->substr(0, 80));
    }
    EXPECT_EQ(startsOfARun(), probed);
    tool({"why", "cuda"});
    EXPECT_EQ(takeStarts("cuda"), "d0 in probe\n");
}

TEST_F(Probe, VerdictsAreNotTakenFromAFolderThatOthersCanWrite) {
    script("cuda", {"good"});
    said({"status=cuda"});
    chmod(path("home/.cache/anyfire/verdicts").c_str(), 0777);
    said({"status=cuda"});
    EXPECT_EQ(takeStarts("cuda"), "d0 in probe\nd0 in probe\n");
}

TEST_F(Probe, AFailureInTheHostOverridesAndErasesTheVerdict) {
    script("cuda", {"fail-in-host"});
    const std::string lines = said({"status=cuda", "set=cuda", "status=cuda"});
    EXPECT_TRUE(mentions(lines, "status=cuda -> available\nset=cuda -> error 501"));
    EXPECT_TRUE(mentions(lines, "status=cuda -> unknown"));
    EXPECT_EQ(verdictFiles(), Strings());
}

TEST_F(Probe, AskingLeavesAForkSafe) {
    script("cuda", {"good"});
    EXPECT_TRUE(mentions(said({"status=cuda", "available"}), "available -> 3 2"));
    EXPECT_EQ(takeStarts("cuda"), "d0 in probe\n");
    EXPECT_TRUE(
        mentions(said({"status=cuda", "fork", "compute", "active"}), "7425\nactive -> cuda:0"));
}

TEST_F(Probe, AForkAfterFirstUseGivesAClearErrorAndLeavesTheCpu) {
    script("cuda", {"good"});
    const std::string lines =
        said({"keep", "fork", "read", "release", "set=cuda", "status=cuda", "set=cpu", "compute"});
    EXPECT_TRUE(mentions(lines, "read -> error 501: af_get_scalar: scripted: forked-after-init"));
    EXPECT_TRUE(mentions(lines, "release -> ok\nset=cuda -> error 501"));
    EXPECT_TRUE(
        mentions(lines, "status=cuda -> forked-after-init\nset=cpu -> ok\ncompute -> 7425"));
}

TEST_F(Probe, TheCpuBackendWorksOnAfterAFork) {
    EXPECT_EQ(said({"compute", "fork", "compute"}), "compute -> 7425\ncompute -> 7425\n");
}

TEST_F(Probe, DlcloseAndExitAreSafeWithLiveArraysAndThreads) {
    script("cuda", {"good"});
    const Outcome outcome = run({fixtureFile("unloading_client"), builtFile("lib/libaf.so.3")});
    EXPECT_TRUE(outcome.succeeded()) << outcome.describeEnd() << outcome.errors;
    EXPECT_EQ(outcome.output, "3000 3000 3000\n");
}

TEST_F(Probe, WithNoHelperTheDriverIsLoadedDirectlyAndTheStatusSaysSo) {
    script("cuda", {"good"});
    const std::string copied = installCopy();
    remove("prefix/lib/anyfire/probe");
    const Outcome outcome = run({copied, "why", "cuda"});
    EXPECT_EQ(outcome.code, 0);
    EXPECT_TRUE(namesCause(outcome.output, "probe-unavailable"));
    EXPECT_EQ(takeStarts("cuda"), "d0 in host\n");
    EXPECT_EQ(said({"compute", "status=cuda"}),
              "compute -> 7425\nstatus=cuda -> available +probe-unavailable\n");
}

TEST_F(Probe, AnUnusableCacheFolderCostsOnlyAWarning) {
    script("cuda", {"good"});
    write("file", "");
    set("TMPDIR", makeFolder("tmp"));
    unset("HOME");
    EXPECT_TRUE(mentions(findingOf(why("cuda"), "cache-unwritable"), "HOME"));
    set("AF_JIT_KERNEL_CACHE_DIRECTORY", path("file/below"));
    EXPECT_TRUE(mentions(said({"compute"}), "7425"));
    applyFix(findingOf(why("cuda"), "cache-unwritable").fixes, "export ");
    EXPECT_FALSE(hasFinding(why("cuda"), "cache-unwritable"));
    takeStarts("cuda");
    said({"compute"});
    EXPECT_EQ(takeStarts("cuda"), "d0 in host\n") << "verdicts are kept there too";
}

TEST_F(Probe, WhenCudaFailsWhySaysThatOpenClDrivesTheSameGpus) {
    script("cuda", {"fail"});
    script("opencl", {"processor", "good"});
    applyFix(why("cuda").fixes, "export ANYFIRE_BACKEND=");
    EXPECT_TRUE(mentions(said({"active"}), "opencl:1 (asked for"));
}

}  // namespace
}  // namespace anyfire::test
