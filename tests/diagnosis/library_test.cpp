// anyfire doctor --library, with the dynamic loader itself as the judge.
#include <sys/stat.h>

#include "scene.hpp"
#include "system/cuda_installs.hpp"
#include "system/files.hpp"
#include "system/library_search.hpp"

namespace anyfire::test {
namespace {

class Library : public Scene {
  protected:
    const std::string extension = "app/extension.so";

    bool loads() const {
        return system::contains(client({"dlopen=" + path(extension)}).output, "-> ok");
    }

    Status expectStoppedBy(const std::string& cause) const {
        EXPECT_FALSE(loads());
        Status status = whyLibrary(extension);
        EXPECT_TRUE(isStoppedBy(status, cause));
        return status;
    }

    void expectMendedBy(const Strings& fixes) {
        for (const std::string& fix : fixes) {
            if (fix.starts_with("export ") || fix.starts_with("chmod ")) {
                apply(fix);
            }
        }
        EXPECT_TRUE(loads());
        EXPECT_TRUE(isAvailable(whyLibrary(extension)));
    }

    std::string buildVersioned(const std::string& relative, const std::string& source,
                               const std::string& script) const {
        return buildLibrary(relative, source,
                            {"-Wl,--version-script=" + write("versions", script)});
    }
};

TEST_F(Library, NoneOfItsCodeIsRun) {
    const std::string trap =
        "int creat(const char*, int);"
        "__attribute__((constructor)) void start(void) { creat(\"ran\", 0600); }"
        "unsigned la_version(unsigned version) { return version; }";
    const std::string needed = buildLibrary("app/libneeded.so", trap);
    buildLibrary(extension, trap, {needed, "-Wl,-rpath,$ORIGIN"});
    set("LD_BIND_NOW", "1");
    set("LD_WARN", "1");
    EXPECT_TRUE(isAvailable(whyLibrary(extension)));
    buildLibrary(extension, trap, {"-Wl,--audit=" + needed});
    EXPECT_TRUE(mentions(whyLibrary(extension), "DT_AUDIT"));
    EXPECT_EQ(system::listDirectory(path("work")), Strings());
}

TEST_F(Library, EveryMissingLinkOfAChainIsFoundAtOnce) {
    const std::string inner = buildLibrary("root/opt/cuda/lib64/libinner.so.1", "");
    buildLibrary(extension, "", {buildLibrary("root/opt/other/lib/libouter.so.1", "", {inner})});
    const Status status = expectStoppedBy("dependency-not-found");
    EXPECT_EQ(status.blockers.size(), 2u);
    EXPECT_TRUE(mentions(status, "extension.so -> libouter.so.1 -> libinner.so.1"));
    expectMendedBy(status.fixes);
}

TEST_F(Library, WithNoCopyAnywhereThePackageIsNamed) {
    buildLibrary(extension, "", {buildLibrary("gone/libcufft.so.11", "")});
    remove("gone");
    EXPECT_TRUE(mentions(whyLibrary(extension), "pip install nvidia-cufft-cu12"));
}

TEST_F(Library, APyTorchExtensionIsToldWherePyTorchIs) {
    const std::string torch =
        buildLibrary("env/lib/python3.12/site-packages/torch/lib/libc10.so", "");
    buildLibrary(extension, "extern int PyLong_Type; int* use = &PyLong_Type;", {torch});
    set("VIRTUAL_ENV", path("env"));
    const Status status = expectStoppedBy("dependency-not-found");
    EXPECT_EQ(status.blockers.size(), 1u);
    EXPECT_TRUE(mentions(status, "import torch first"));
    applyFix(status.fixes, "export ");
    EXPECT_TRUE(mentions(whyLibrary(extension).summary, "those that Python brings"));
}

TEST_F(Library, ACuda12BinaryOnACuda11MachineHasTwoBlockers) {
    buildLibrary(extension, "", {buildLibrary("gone/libcudart.so.12", "")});
    remove("gone");
    buildLibrary("root/usr/local/cuda-11.2/lib64/libcudart.so.11.0", "");
    const auto expectBoth = [&](const std::string& driver) {
        const Status status = expectStoppedBy("dependency-wrong-version");
        ASSERT_EQ(status.blockers.size(), 2u) << everythingIn(status);
        EXPECT_EQ(status.blockers[0].cause, "driver-too-old");
        for (const std::string& part : Strings{driver, "525.60.13", "libcudart.so.11.0"}) {
            EXPECT_TRUE(mentions(status, part));
        }
    };
    buildLibrary("root/usr/lib/libcuda.so.1",
                 "int cuDriverGetVersion(int* version) { *version = 11020; return 0; }");
    expectBoth("CUDA 11.2");
    link(buildLibrary("root/usr/lib/libcuda.so.460.91.03", ""), "root/usr/lib/libcuda.so.1");
    expectBoth("460.91.03");

    buildLibrary("root/usr/local/cuda-12.4/lib64/libcudart.so.12", "");
    applyFix(whyLibrary(extension).fixes, "export ");
    EXPECT_TRUE(isStoppedBy(whyLibrary(extension), "driver-too-old"));
    link(buildLibrary("root/usr/lib/libcuda.so.550.54.15", ""), "root/usr/lib/libcuda.so.1");
    EXPECT_TRUE(isAvailable(whyLibrary(extension)));
}

TEST_F(Library, OneThatReallyNeedsNvvmIsToldItsFolder) {
    std::string nvvm;
    for (const system::CudaInstall& install : system::findCudaInstalls()) {
        nvvm = nvvm.empty() ? install.find(system::CudaLibrary::Nvvm) : nvvm;
    }
    if (nvvm.empty()) {
        GTEST_SKIP() << "this machine has no NVVM";
    }
    buildLibrary(extension, "int nvvmVersion(int*, int*); void* use = nvvmVersion;", {nvvm});
    link(nvvm, "root/opt/cuda/nvvm/lib64/libnvvm.so.4");
    if (loads()) {
        // The machine's own copy is on the system's path, so the library asks for another name.
        std::string bytes = system::readFile(path(extension)).value();
        bytes.replace(bytes.find("libnvvm.so.4"), 12, "libnvvm.so.5");
        write(extension, bytes);
        link(nvvm, "root/opt/cuda/nvvm/lib64/libnvvm.so.5");
    }
    const Status status = expectStoppedBy("nvvm-not-found");
    EXPECT_TRUE(mentions(status.fixes.at(0), path("root/opt/cuda/nvvm/lib64")));
    expectMendedBy(status.fixes);
}

TEST_F(Library, PipsNvvmWithoutALinkOfItsSonameIsFound) {
    const std::string packages = "venv/lib/python3.12/site-packages/nvidia/";
    buildLibrary(packages + "cuda_nvrtc/lib/libnvrtc.so.12", "");
    const std::string nvvm = buildLibrary(packages + "cuda_nvcc/nvvm/lib64/libnvvm.so", "",
                                          {"-Wl,-soname,libnvvm.so.9"});
    buildLibrary(extension, "", {nvvm});
    set("VIRTUAL_ENV", path("venv"));
    EXPECT_EQ(system::cudaInstallsAt(system::realPath(path(packages)))
                  .at(0)
                  .find(system::CudaLibrary::Nvvm),
              nvvm);

    const Status status = expectStoppedBy("nvvm-not-found");
    set("PATH", "/usr/bin:/bin:/usr/sbin:/sbin");
    applyFix(status.fixes, "ldconfig -n");
    expectMendedBy(status.fixes);
}

TEST_F(Library, AnOlderProviderThatComesFirstIsNamedWithTheGoodOne) {
    const std::string fresh =
        buildLibrary("root/opt/cuda/lib64/libprovider.so.12", "int addData_12_1;");
    buildLibrary("old/libprovider.so.12", "int addData_12_0;");
    buildLibrary(extension, "extern int addData_12_1; int* use = &addData_12_1;", {fresh});
    set("LD_LIBRARY_PATH", path("old"));
    const Status status = expectStoppedBy("symbol-not-found");
    EXPECT_EQ(status.certainty, Certainty::Confirmed);
    EXPECT_TRUE(mentions(status, "because LD_LIBRARY_PATH has " + path("old")));
    EXPECT_TRUE(mentions(status, fresh + " has what is needed"));
    expectMendedBy(status.fixes);
}

TEST_F(Library, ASymbolThatNoCopyHasIsOnlyLikelyAndIsMadeReadable) {
    buildLibrary(extension, "extern int _ZN3c104warnESs; int* use = &_ZN3c104warnESs;");
    const Status status = expectStoppedBy("symbol-not-found");
    EXPECT_EQ(status.certainty, Certainty::Likely);
    EXPECT_TRUE(mentions(status, "c10::warn(std::string)"));
    EXPECT_TRUE(mentions(status, "_GLIBCXX_USE_CXX11_ABI"));
}

TEST_F(Library, AnOldLibstdcxxThatAnRpathLeadsToIsNamed) {
    // Under a soname of its own, since the tool and the client need the real one.
    buildVersioned("conda/libstdc++.so.7", "int feature;", "GLIBCXX_3.4.9 { feature; };");
    const std::string fresh = buildVersioned("root/usr/lib/libstdc++.so.7", "int feature;",
                                             "GLIBCXX_3.4.9 {}; GLIBCXX_3.4.30 { feature; };");
    buildLibrary(extension, "extern int feature; int* use = &feature;",
                 {fresh, "-Wl,--disable-new-dtags,-rpath," + path("conda")});
    const Status status = expectStoppedBy("libstdcxx-too-old");
    EXPECT_EQ(status.blockers.size(), 1u);
    EXPECT_TRUE(mentions(status, "needs GLIBCXX_3.4.30"));
    EXPECT_TRUE(mentions(status, "up to GLIBCXX_3.4.9"));
    expectMendedBy(status.fixes);
}

TEST_F(Library, ANewerGlibcIsNamed) {
    const std::string future =
        buildVersioned("future/libc.so.6", "int feature;", "GLIBC_9.9 { feature; };");
    buildLibrary(extension, "extern int feature; int* use = &feature;", {"-nostdlib", future});
    remove("future");
    const Status status = expectStoppedBy("glibc-too-old");
    EXPECT_TRUE(mentions(status, "GLIBC_9.9"));
    EXPECT_TRUE(mentions(status, "this system has glibc 2."));
}

TEST_F(Library, AnOpenClLoaderThatLacksAVersionIsNamed) {
    buildVersioned("toolkit/libOpenCL.so.1", "int clOld;", "OPENCL_1.2 { clOld; };");
    const std::string fresh =
        buildVersioned("root/usr/lib/libOpenCL.so.1", "int clNew;", "OPENCL_2.0 { clNew; };");
    buildLibrary(extension, "extern int clNew; int* use = &clNew;", {fresh});
    set("LD_LIBRARY_PATH", path("toolkit"));
    expectMendedBy(expectStoppedBy("icd-loader-too-old").fixes);
}

TEST_F(Library, ADamagedOrForeignDependencyIsNamedWithTheCopyThatItHides) {
    const std::string good =
        buildLibrary("root/opt/x/lib/libneeded.so.1", "char filler[99999] = {1};");
    buildLibrary(extension, "", {good});
    const std::string bytes = system::readFile(good).value();
    std::string foreign = bytes;
    foreign[18] = 21;  // e_machine: ppc64
    const std::pair<std::string, const char*> cases[] = {{"", "plugin-corrupt"},
                                                         {bytes.substr(0, 5000), "plugin-corrupt"},
                                                         {bytes.substr(0, 60000), "plugin-corrupt"},
                                                         {foreign, "plugin-wrong-architecture"}};
    for (const auto& [damaged, cause] : cases) {
        write("first/libneeded.so.1", damaged);
        set("LD_LIBRARY_PATH", path("first"));
        const Status status = whyLibrary(extension);
        EXPECT_TRUE(isStoppedBy(status, cause));
        EXPECT_TRUE(mentions(status, path("first/libneeded.so.1")));
        expectMendedBy(status.fixes);
    }
}

TEST_F(Library, AnUnreadableDependencyIsNamed) {
    const std::string needed = buildLibrary("app/libneeded.so.1", "");
    buildLibrary(extension, "", {needed, "-Wl,-rpath,$ORIGIN"});
    chmod(needed.c_str(), 0);
    obeyFileModes();
    expectMendedBy(expectStoppedBy("plugin-unreadable").fixes);
}

TEST_F(Library, TheStubIsNeverTakenForADriver) {
    buildLibrary(extension, "", {buildLibrary("root/opt/cuda/lib64/stubs/libcuda.so.1", "")});
    set("LD_LIBRARY_PATH", path("root/opt/cuda/lib64/stubs"));
    const Status status = whyLibrary(extension);
    EXPECT_TRUE(isStoppedBy(status, "driver-is-stub"));
    applyFix(status.fixes, "unset ");
    EXPECT_FALSE(mentions(whyLibrary(extension), "/stubs"));
}

TEST_F(Library, LibrariesFromTwoToolkitsAreAWarning) {
    buildLibrary(extension, "",
                 {buildLibrary("root/opt/cuda-12.1/lib64/libnvJitLink.so.12", ""),
                  buildLibrary("root/opt/cuda-12.4/lib64/libnvrtc.so.12", "")});
    set("LD_LIBRARY_PATH", path("root/opt/cuda-12.1/lib64:") + path("root/opt/cuda-12.4/lib64"));
    const Finding mixed = findingOf(whyLibrary(extension), "toolkit-mixed");
    EXPECT_TRUE(mentions(mixed.summary, "cuda-12.1 and " + path("root/opt/cuda-12.4")));
}

TEST_F(Library, ASearchPathThatLeadsToTheWorkingDirectoryIsAWarning) {
    buildLibrary(extension, "", {buildLibrary("work/libdecoy.so.1", "")});
    set("LD_LIBRARY_PATH", makeFolder("empty") + ":");
    const Status status = whyLibrary(extension);
    EXPECT_TRUE(isAvailable(status));
    EXPECT_TRUE(hasFinding(why("cpu"), "search-path-relative"));
    applyFix(findingOf(status, "search-path-relative").fixes, "export ");
    EXPECT_FALSE(hasFinding(expectStoppedBy("dependency-not-found"), "search-path-relative"));
    buildLibrary(extension, "", {"-Wl,-rpath,build/lib"});
    EXPECT_TRUE(mentions(findingOf(whyLibrary(extension), "search-path-relative"), "build/lib"));
}

TEST_F(Library, ASearchPathWithStrayCharactersIsMended) {
    buildLibrary(extension, "", {buildLibrary("home/my libs/libneeded.so.1", "")});
    const std::string folder = path("home/my libs");
    for (const std::string& value :
         Strings{folder + "\r", "\"/usr/lib:" + folder + "\"", "~/my libs"}) {
        set("LD_LIBRARY_PATH", value);
        expectMendedBy(findingOf(expectStoppedBy("dependency-not-found"), "bad-setting").fixes);
    }
}

TEST_F(Library, WhatIsNoLibraryIsSaidToBeNone) {
    EXPECT_TRUE(isStoppedBy(whyLibrary("nothing.so"), "plugin-not-found"));
    EXPECT_TRUE(isStoppedBy(whyLibrary("work"), "plugin-corrupt"));
    EXPECT_TRUE(mentions(whyLibrary(write("script.so", "INPUT(-lc)\n")), "not an ELF file"));
}

TEST_F(Library, AFileThatWasNeverALibraryGetsAdviceThatSuitsIt) {
    const std::string real = buildLibrary("app/libreal.so.1", "");
    const std::pair<std::string, std::string> cases[] = {
        {write("app/train.py", "import torch\n"), "Name a shared library"},
        {write("app/libreal.a", "!<arch>\n"), "Name a shared library"},
        {write("app/weights", std::string(100, '\0')), "Name a shared library"},
        {path("app"), "Name a shared library"},
        {write("app/page.so", "<html>Not Found</html>"), "Download or build it again"},
        {write("app/large.so", "version https://git-lfs.github.com/spec/v1\n"), "lfs pull"},
        {write("app/libreal.so", "/* not x.so */\nGROUP ( a.o libreal.so.1 )"),
         "--library " + real},
        {write("app/vendor.icd", real + "\n"), "--library " + real},
        {write("app/cut.node", system::readFile(real)->substr(0, 99)), "Reinstall"},
        {write("app/zeros.so", std::string(100, '\0')), "Reinstall"}};
    for (const auto& [file, advice] : cases) {
        const Status status = whyLibrary(file);
        EXPECT_TRUE(isStoppedBy(status, "plugin-corrupt"));
        EXPECT_TRUE(mentions(status.fixes.at(0), advice)) << file;
    }
}

TEST_F(Library, OneThatExportsNothingHasItsNeedsCheckedToo) {
    buildLibrary(
        extension,
        "void gone(void); __attribute__((constructor)) static void start(void) { gone(); }",
        {"-Wl,--hash-style=gnu"});
    EXPECT_TRUE(mentions(expectStoppedBy("symbol-not-found").summary, "gone"));
}

TEST_F(Library, WhatDlopenRefusesIsSaidToLoadOnlyAtTheStart) {
    buildLibrary(extension, "", {"-Wl,-z,nodlopen"});
    EXPECT_FALSE(loads());
    for (const std::string& file : {extension, builtFile("bin/anyfire")}) {
        EXPECT_TRUE(mentions(whyLibrary(file).summary, "never through dlopen"));
    }
    EXPECT_FALSE(mentions(whyLibrary(builtFile("lib/libaf.so.3")).summary, "dlopen"));
}

TEST_F(Library, ADriverThatAnyoneCanReplaceIsNotAskedItsVersion) {
    buildLibrary(extension, "", {buildLibrary("gone/libcudart.so.12", "")});
    remove("gone");
    const std::string driver =
        buildLibrary("root/usr/lib/libcuda.so.1",
                     "int creat(const char*, int); int cuDriverGetVersion(void) { return "
                     "creat(\"ran\", 0600); }");
    chmod(driver.c_str(), 0777);
    whyLibrary(extension);
    EXPECT_EQ(system::listDirectory(path("work")), Strings());
}

TEST_F(Library, APrintedFixWorksForTheHomeFolderItself) {
    const std::string library =
        buildLibrary("home/extension.so", "", {buildLibrary("home/libneeded.so.1", "")});
    applyFix(system::split(tool({"doctor", "--library", library}).output, "\n"), "export ");
    EXPECT_TRUE(isAvailable(whyLibrary(library)));
}

TEST_F(Library, EveryLibraryOfThisProcessIsFoundSound) {
    for (const std::string& library : system::mappedLibraries()) {
        EXPECT_TRUE(isAvailable(whyLibrary(library)));
    }
    EXPECT_TRUE(isAvailable(whyLibrary(builtFile("lib/libaf.so.3"))));
}

}  // namespace
}  // namespace anyfire::test
