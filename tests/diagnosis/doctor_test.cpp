#include "scripted_scene.hpp"

namespace anyfire::test {
namespace {

class Doctor : public ScriptedScene {
  protected:
    /// A toolkit whose nvcc is on PATH, and takes GCC 11 at most.
    void installToolkit(const std::string& root, const std::string& version) {
        write(root + "/bin/nvcc",
              text("#!/bin/sh\n[ $1 = --version ] && echo 'Cuda compilation tools, release {}, V1' "
                   "&& exit\necho 'nvcc fatal: no usable compiler' >&2\nexit 1\n",
                   version),
              0755);
        write(root + "/include/cuda.h", "");
        write(root + "/include/crt/host_config.h", "#if __GNUC__ > 11\n#error\n#endif\n");
        buildLibrary(root + "/lib64/libcudart.so." + version.substr(0, 2), "");
        set("PATH", path(root + "/bin") + ":" + makeFolder("compilers"));
    }

    void installCompiler(const std::string& name, int version) const {
        write("compilers/" + name, text("#!/bin/sh\necho {}\n", version), 0755);
    }

    /// For the shell that applies a fix; it must not bring a compiler with it.
    void addShell() const {
        link(system::findProgram("bash"), "compilers/bash");
        link(system::findProgram("env"), "compilers/env");
    }
};

TEST_F(Doctor, VerdictsComeFirstWithNoColourNoHomeAndNoOtherVariables) {
    script("cuda", {"crash"});
    set("HOME", path(""));
    set("UNRELATED", "hush");
    const Outcome outcome = tool({"doctor"});
    EXPECT_EQ(outcome.code, 0);
    EXPECT_EQ(outcome.errors, "");
    const Strings lines = system::split(outcome.output, "\n");
    EXPECT_TRUE(
        mentions(lines.at(2), "cuda    unavailable  driver-crashed: the driver ~/plugins/"));
    EXPECT_TRUE(mentions(lines.at(4), "cpu     available"));
    EXPECT_TRUE(mentions(lines.at(6), "Programs start on cpu:0"));
    for (const std::string& absent : Strings{"\033", "hush", path("")}) {
        EXPECT_FALSE(mentions(outcome.output, absent));
    }
}

TEST_F(Doctor, APrintedFixWorksWithTheHomeFolderHidden) {
    copy(fixtureFile("libexample_plugin.so"), "home/my plugins/lib/anyfire/libafcuda.so");
    set("ANYFIRE_PLUGIN_PATH", "~/my plugins");
    const std::string report = tool({"why", "cuda"}).output;
    EXPECT_FALSE(mentions(report, path("home")));
    applyFix(system::split(report, "\n"), "export ");
    EXPECT_TRUE(isAvailable(why("cuda")));
}

TEST_F(Doctor, VerboseAddsEveryPathTried) {
    set("ANYFIRE_PLUGIN_PATH", path("first") + ":" + path("plugins"));
    EXPECT_FALSE(mentions(tool({"doctor"}).output, path("first/libafcpu.so")));
    EXPECT_TRUE(mentions(tool({"doctor", "--verbose"}).output, path("first/libafcpu.so")));
}

TEST_F(Doctor, ExitCodesSuitAJobScript) {
    script("cuda", {"good"});
    const std::pair<Strings, int> cases[] = {
        {{"doctor", "--require", "CUDA,cpu"}, 0},
        {{"doctor", "--require", "cuda:1"}, 1},
        {{"doctor", "--require", "cpu", "--require", "opencl"}, 1},
        {{"why", "cuad"}, 1},
        {{"why", "../cuda"}, 2},
        {{"why"}, 2},
        {{"info", "--json"}, 0},
        {{"--help"}, 0},
        {{}, 2}};
    for (const auto& [arguments, code] : cases) {
        EXPECT_EQ(tool(arguments).code, code) << system::join(arguments, " ");
    }
    EXPECT_EQ(run({"sh", "-c", "\"$0\" info > /dev/full", builtFile("bin/anyfire")}).code, 2);
    set("ANYFIRE_BACKEND", "opencl");
    EXPECT_EQ(tool({"info"}).code, 1);
}

TEST_F(Doctor, AnotherArrayFireIsNamed) {
    EXPECT_FALSE(hasFinding(machine(), "other-arrayfire"));
    link(buildLibrary("root/opt/arrayfire/lib64/libafcuda.so.3.8.2", ""),
         "root/opt/arrayfire/lib64/libafcuda.so.3");
    const Status status = machine();
    EXPECT_TRUE(mentions(findingOf(status, "other-arrayfire"), path("root/opt/arrayfire/lib64")));
    EXPECT_TRUE(mentions(status, "other ArrayFire 3.8.2"));
}

TEST_F(Doctor, AnAbsentOrRejectedHostCompilerIsNamed) {
    installToolkit("root/usr/local/cuda", "12.1");
    addShell();
    EXPECT_TRUE(mentions(findingOf(machine(), "host-compiler-not-found"), "nvcc fatal"));
    installCompiler("gcc", 13);
    installCompiler("g++-10", 10);
    const Finding rejected = findingOf(machine(), "host-compiler-rejected");
    EXPECT_TRUE(mentions(rejected, "takes GCC 11 at most"));
    applyFix(rejected.fixes, "export ");
    EXPECT_EQ(machine().warnings.size(), 0u) << everythingIn(machine());
}

TEST_F(Doctor, VariablesThatNameTwoToolkitsAreBroughtIntoLine) {
    installToolkit("root/usr/local/cuda-11.8", "11.8");
    installToolkit("root/usr/local/cuda-12.1", "12.1");
    installCompiler("gcc", 11);
    addShell();
    set("CUDA_HOME", path("root/usr/local/cuda-11.8"));
    set("LD_LIBRARY_PATH", path("root/usr/local/cuda-11.8/lib64"));
    const Finding mixed = findingOf(machine(), "toolkit-mixed");
    EXPECT_TRUE(mentions(mixed.summary, "cuda-12.1 and " + path("root/usr/local/cuda-11.8")));
    apply(system::join(mixed.fixes, "\n"));
    EXPECT_EQ(machine().warnings.size(), 0u) << everythingIn(machine());
    link(buildLibrary("root/usr/lib/libcuda.so.470.82.01", ""), "root/usr/lib/libcuda.so.1");
    EXPECT_TRUE(mentions(findingOf(machine(), "driver-too-old"), "bin/nvcc needs CUDA 12"));
}

TEST_F(Doctor, AToolkitInOptIsFoundWithItsHeaders) {
    installToolkit("root/opt/cuda", "12.4");
    installCompiler("gcc", 11);
    addShell();
    const Status status = machine();
    EXPECT_TRUE(mentions(status, path("root/opt/cuda/include")));
    applyFix(findingOf(status, "toolkit-env-wrong").fixes, "export CUDA_HOME=");
    EXPECT_EQ(machine().warnings.size(), 0u) << everythingIn(machine());
    remove("root/opt/cuda/include/cuda.h");
    EXPECT_TRUE(hasFinding(machine(), "headers-not-found"));
}

}  // namespace
}  // namespace anyfire::test
