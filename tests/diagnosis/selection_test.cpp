#include "scripted_scene.hpp"

namespace anyfire::test {
namespace {

class Selection : public ScriptedScene {};

TEST_F(Selection, AutomaticPrefersCudaThenAnOpenClGpuThenCpuThenAnyOpenClDevice) {
    script("cuda", {"good"});
    script("opencl", {"processor", "good"});
    EXPECT_EQ(said({"active"}), "active -> cuda:0 (chosen automatically)\n");
    remove(pluginFile("cuda"));
    EXPECT_EQ(said({"active"}),
              "active -> opencl:1 (chosen automatically) cuda=plugin-not-found\n");
    script("opencl", {"processor"});
    EXPECT_EQ(
        said({"active"}),
        "active -> cpu:0 (chosen automatically) cuda=plugin-not-found opencl=no-opencl-gpu\n");
    EXPECT_TRUE(namesCause(said({"info"}), "no-opencl-gpu"));
    remove(pluginFile("cpu"));
    EXPECT_TRUE(mentions(said({"active", "compute"}), "active -> opencl:0"));
    remove(pluginFile("opencl"));
    const std::string nothing = said({"active"});
    for (const char* part :
         {"error 501", "cuda is unav", "opencl is unav", "cpu is unav", "doctor"}) {
        EXPECT_TRUE(mentions(nothing, part));
    }
}

TEST_F(Selection, EachRuleOverridesTheWeakerOnes) {
    script("cuda", {"good"});
    script("opencl", {"good", "good"});
    EXPECT_TRUE(mentions(said({"linked=cpu", "linked=cuda", "active"}), "cpu:0 (linked as"));
    set("ANYFIRE_BACKEND", "opencl:1");
    EXPECT_EQ(said({"linked=cpu", "active", "default=cuda", "active", "set=cpu", "default=opencl",
                    "active", "set-id=0", "active", "default=auto", "active"}),
              "linked=cpu -> ok\n"
              "active -> opencl:1 (asked for by ANYFIRE_BACKEND)\n"
              "default=cuda -> ok\n"
              "active -> cuda:0 (set as the process's default)\n"
              "set=cpu -> ok\n"
              "default=opencl -> ok\n"
              "active -> cpu:0 (set for this thread)\n"
              "set-id=0 -> ok\n"
              "active -> opencl:0 (set as the process's default)\n"
              "default=auto -> ok\n"
              "active -> opencl:1 (asked for by ANYFIRE_BACKEND)\n");
}

TEST_F(Selection, ANewThreadStartsAtTheProcessDefault) {
    script("cuda", {"good"});
    EXPECT_TRUE(mentions(said({"set=cpu", "thread", "active"}), "active -> cuda:0"));
}

TEST_F(Selection, AThreadKeepsItsDeviceOnEachBackend) {
    script("cuda", {"good", "good"});
    const std::string lines =
        said({"device=1", "set=cpu", "set-id=2", "device=2", "device=-1", "active", "compute"});
    EXPECT_TRUE(mentions(lines, "device=2 -> error 202: af_set_device: argument 'device': got 2"));
    EXPECT_TRUE(mentions(lines, "device=-1 -> error 202"));
    EXPECT_TRUE(mentions(lines, "active -> cuda:1"));
    EXPECT_TRUE(mentions(lines, "compute -> 7425"));
}

TEST_F(Selection, PopRestoresTheBackendTheDeviceAndTheRule) {
    script("cuda", {"good", "good"});
    const std::string lines =
        said({"push=cuda:1", "push=cpu", "push=opencl", "pop", "active", "pop", "active", "pop"});
    EXPECT_TRUE(mentions(lines, "push=opencl -> error 501"));
    EXPECT_TRUE(mentions(lines,
                         "pop -> ok\nactive -> cuda:1 (set for this thread)\n"
                         "pop -> ok\nactive -> cuda:0 (chosen automatically)\n"
                         "pop -> error 202"));
}

TEST_F(Selection, ARefusedBackendGivesItsReasonAndChangesNothing) {
    script("cuda", {"fail"});
    const std::string lines = said({"set=cpu", "set-id=2", "set-id=8", "set-id=3", "active"});
    EXPECT_TRUE(mentions(lines, "set-id=2 -> error 501: af_set_backend: cuda is unavailable"));
    EXPECT_TRUE(mentions(lines, "scriptedInit gave 1234"));
    EXPECT_TRUE(mentions(lines, "bin/anyfire why cuda\n"));
    EXPECT_TRUE(mentions(lines, "set-id=8 -> error 501"));
    EXPECT_TRUE(mentions(lines, "set-id=3 -> error 202"));
    EXPECT_TRUE(mentions(lines, "active -> cpu:0"));
}

TEST_F(Selection, TheVariableWorksAsPeopleTypeIt) {
    script("opencl", {"good", "good"});
    for (const char* value : {"OpenCL:1", " \"opencl : 1\"\r\n", "'cuda, opencl:1'",
                              "cuad opencl:1", "opencl:7;OPENCL:1,", "AF_BACKEND_OPENCL:1"}) {
        set("ANYFIRE_BACKEND", value);
        EXPECT_TRUE(mentions(said({"active"}), "opencl:1 (asked for by ANYFIRE_BACKEND)")) << value;
    }
    for (const char* value : {"", " ", "Auto"}) {
        set("ANYFIRE_BACKEND", value);
        EXPECT_TRUE(mentions(said({"active"}), "opencl:0 (chosen automatically)")) << value;
    }
}

TEST_F(Selection, ARefusedVariableNeverFallsBackAndIsPrintedOnce) {
    const std::pair<const char*, const char*> cases[] = {{"cuda", "plugin-not-found"},
                                                         {"cpu:3", "device-selection-invalid"},
                                                         {"../cpu", "wanted a backend such as"},
                                                         {"cpu:one", "wanted a backend such as"}};
    for (const auto& [value, reason] : cases) {
        set("ANYFIRE_BACKEND", value);
        const Outcome outcome = client({"compute", "compute", "set=cpu", "compute"});
        EXPECT_TRUE(mentions(outcome.output, "compute -> error 501"));
        EXPECT_TRUE(mentions(outcome.output, "set=cpu -> ok\ncompute -> 7425"));
        EXPECT_TRUE(mentions(outcome.errors, reason));
        EXPECT_EQ(outcome.errors.rfind("AnyFire:"), 0u) << outcome.errors;
    }
}

TEST_F(Selection, PassingOverAGpuIsSaidOnceAndOnlyThen) {
    EXPECT_EQ(client({"compute"}).errors, "");
    script("cuda", {"fail"});
    const Outcome outcome = client({"compute", "default=auto", "info"});
    EXPECT_TRUE(mentions(outcome.output, "Skipped cuda (unknown)"));
    EXPECT_TRUE(mentions(outcome.errors, "although this machine has a scripted GPU"));
    EXPECT_TRUE(mentions(outcome.errors, "scriptedInit gave 1234"));
    EXPECT_EQ(outcome.errors.rfind("AnyFire:"), 0u) << outcome.errors;
    set("ANYFIRE_BACKEND", "cuda,cpu");
    EXPECT_EQ(client({"compute"}).errors, "");
}

TEST_F(Selection, AskingForTheCpuTouchesNoDriver) {
    script("cuda", {"crash"});
    EXPECT_EQ(said({"set=cpu", "compute"}), "set=cpu -> ok\ncompute -> 7425\n");
    EXPECT_EQ(takeStarts("cuda"), "");
}

TEST_F(Selection, RescanTriesAFailedBackendAgain) {
    script("cuda", {"crash"});
    const std::string mend = "shell=printf good > " + path(pluginFile("cuda") + ".d/d0");
    const std::string lines = said({"status=cuda", mend, "available", "rescan", "available"});
    EXPECT_TRUE(mentions(lines, "available -> 1 1\nrescan -> ok\navailable -> 3 2\n"));
}

TEST_F(Selection, ADeviceThatRefusesDoesNotCostTheOthers) {
    script("cuda", {"busy", "good"});
    set("ANYFIRE_BACKEND", "cuda:0,cuda:1");
    EXPECT_TRUE(mentions(said({"active", "device=0", "compute"}), "active -> cuda:1"));
    EXPECT_TRUE(mentions(why("cuda"), "the scripted device is taken"));
    EXPECT_TRUE(isAvailable(why("cuda:1")));
    EXPECT_TRUE(isStoppedBy(why("cuda:2"), "device-selection-invalid"));
}

TEST_F(Selection, SomeoneElsesPluginIsChosenByName) {
    copy(fixtureFile("libexample_plugin.so"), pluginFile("example"));
    EXPECT_TRUE(isAvailable(why("example")));
    EXPECT_TRUE(mentions(tool({"info"}).output, "example:0  Example interpreter"));
    EXPECT_EQ(said({"id=Example", "set-id=16", "active", "compute"}),
              "id=Example -> 16\nset-id=16 -> ok\nactive -> example:0 (set for this thread)\n"
              "compute -> 7425\n");
    EXPECT_TRUE(mentions(said({"active"}), "active -> cpu:0"));
}

TEST_F(Selection, TracingFollowsEitherVariable) {
    script("cuda", {"good"});
    set("ANYFIRE_TRACE", "Load");
    EXPECT_TRUE(mentions(client({"active"}).errors, "load] scripted: starting " + path("plugins")));
    unset("ANYFIRE_TRACE");
    set("AF_TRACE", "unified,mem");
    EXPECT_TRUE(mentions(client({"active"}).errors, "load] opened cuda:0"));
    set("AF_TRACE", "kernel");
    EXPECT_TRUE(mentions(client({"set=cpu", "compute"}).errors, "launch] "));
    set("AF_TRACE", "mem");
    EXPECT_FALSE(mentions(client({"active"}).errors, "load]"));
}

}  // namespace
}  // namespace anyfire::test
