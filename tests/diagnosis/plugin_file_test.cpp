#include <elf.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "scripted_scene.hpp"

namespace anyfire::test {
namespace {

class PluginFile : public ScriptedScene {
  protected:
    const std::string file = pluginFile("cuda");
    const std::string good = fixtureFile("libexample_plugin.so");
    const std::string bytes = system::readFile(good, size_t{1} << 28).value();

    /// The tool and a program must agree, and the program must live.
    Status expectStoppedBy(const std::string& cause) const {
        Status status = why("cuda");
        EXPECT_TRUE(isStoppedBy(status, cause));
        EXPECT_TRUE(mentions(said({"set=cuda"}), "cuda is unavailable (" + cause + ")"));
        return status;
    }

    /// A plugin that hands on the example's table, and also needs the libraries in `flags`.
    void buildWrapper(const Strings& flags) const {
        buildLibrary(file,
                     text("#include <dlfcn.h>\n"
                          "void* anyfire_plugin(void) {{"
                          "  return ((void* (*)(void))dlsym(dlopen(\"{}\", RTLD_NOW), __func__))();"
                          "}}",
                          good),
                     flags);
    }
};

TEST_F(PluginFile, AMissingPluginListsEveryPathAndItsSiblings) {
    link("/nowhere/libafcuda.so", "other/libafcuda.so");
    set("ANYFIRE_PLUGIN_PATH", path("other") + "::" + path("plugins"));
    const Status status = expectStoppedBy("plugin-not-found");
    EXPECT_TRUE(mentions(status, "a link to /nowhere/libafcuda.so, which leads nowhere"));
    EXPECT_TRUE(mentions(status, path(file) + ": No such file"));
    EXPECT_TRUE(mentions(status, "cpu"));
    applyFix(status.fixes, "export ");
    EXPECT_FALSE(hasFinding(why("cuda"), "plugin-not-found"));
}

TEST_F(PluginFile, TheWorkingDirectoryIsNeverSearched) {
    copy(good, "work/libafcuda.so");
    set("ANYFIRE_PLUGIN_PATH", ":.");
    applyFix(expectStoppedBy("plugin-not-found").fixes, "export ");
    EXPECT_EQ(why("cuda").path, path("work/libafcuda.so"));
}

TEST_F(PluginFile, APrefixsLinkerScriptIsNotTakenForADamagedPlugin) {
    set("ANYFIRE_PLUGIN_PATH", builtFile("lib"));
    const Status status = why("cpu");
    EXPECT_TRUE(isStoppedBy(status, "plugin-not-found"));
    applyFix(status.fixes, "export ");
    EXPECT_TRUE(isAvailable(why("cpu")));
}

TEST_F(PluginFile, ABackupCopyIsNotTakenForABackend) {
    copy(good, "plugins/libafcuda.old.so");
    EXPECT_EQ(tool({"info"}).code, 0);
}

TEST_F(PluginFile, ASearchPathThatTheProgramSetItselfIsSaidToComeTooLate) {
    buildWrapper({buildLibrary("deps/libneeded.so.1", "")});
    const std::string lines = said({"library-path=" + path("deps"), "set=cuda"});
    EXPECT_TRUE(mentions(lines, "(dependency-not-found)"));
    EXPECT_TRUE(mentions(lines, "after the program had started"));
    applyFix(system::split(lines, "\n"), "export ");
    EXPECT_EQ(said({"set=cuda"}), "set=cuda -> ok\n");
}

TEST_F(PluginFile, OddFolderNamesSurviveTheShellAndJson) {
    const std::string folder = "it's \"$(touch oops)\" ü\xff\n";
    copy(good, folder + "/lib/anyfire/libafcuda.so");
    set("ANYFIRE_PLUGIN_PATH", " " + path(folder) + "/\r\n");
    applyFix(expectStoppedBy("plugin-not-found").fixes, "export ");
    EXPECT_TRUE(isAvailable(why("cuda")));
    EXPECT_FALSE(system::exists(path("work/oops")));
}

TEST_F(PluginFile, AnUnreadableFileOrFolderIsNamed) {
    copy(good, file);
    obeyFileModes();
    for (const std::string& denied : {path(file), path("plugins")}) {
        chmod(denied.c_str(), 0);
        const Status status = expectStoppedBy("plugin-unreadable");
        EXPECT_TRUE(mentions(status, denied + " denies it"));
        applyFix(status.fixes, "chmod ");
        EXPECT_TRUE(isAvailable(why("cuda")));
    }
}

TEST_F(PluginFile, ADamagedFileIsNotLoadedAndTheGoodCopyBehindItIsNamed) {
    copy(good, "spare/libafcuda.so");
    for (const std::string& damaged : {std::string(), std::string("version https://git-lfs"),
                                       bytes.substr(0, 30), bytes.substr(0, 9000)}) {
        write(file, damaged);
        set("ANYFIRE_PLUGIN_PATH", path("plugins") + ":" + path("spare"));
        const Status status = expectStoppedBy("plugin-corrupt");
        EXPECT_TRUE(mentions(status, "hides a good copy, " + path("spare")));
        applyFix(status.fixes, "export ");
        EXPECT_TRUE(isAvailable(why("cuda")));
    }
}

TEST_F(PluginFile, APipeInItsPlaceDoesNotBlock) {
    ASSERT_EQ(mkfifo(path(file).c_str(), 0644), 0);
    EXPECT_TRUE(mentions(expectStoppedBy("plugin-corrupt"), "not a regular file"));
}

TEST_F(PluginFile, AnotherArchitectureIsNamed) {
    std::string patched = bytes;
    patched[offsetof(Elf64_Ehdr, e_machine)] = EM_PPC64;
    write(file, patched);
    EXPECT_TRUE(mentions(expectStoppedBy("plugin-wrong-architecture"), "built for ppc64"));
    patched = bytes;
    patched[EI_CLASS] = ELFCLASS32;
    write(file, patched);
    EXPECT_TRUE(mentions(expectStoppedBy("plugin-wrong-architecture"), "32-bit"));
}

TEST_F(PluginFile, ALibraryWithNoEntryPointIsRefusedWithoutBeingRun) {
    buildLibrary(file, "__attribute__((constructor)) void start(void) { __builtin_trap(); }");
    EXPECT_TRUE(mentions(expectStoppedBy("plugin-abi-mismatch"), "does not export anyfire_plugin"));
}

TEST_F(PluginFile, AForeignOrIncompleteTableIsRefused) {
    const std::pair<const char*, const char*> cases[] = {
        {"sizeof table, 99", "ABI 99"},
        {"16, AFP_ABI_VERSION", "has 16 bytes"},
        {"sizeof table, AFP_ABI_VERSION", "is null"}};
    for (const auto& [start, reason] : cases) {
        buildLibrary(file, text("#include <anyfire/plugin.h>\nstatic afp_plugin table = {{{}}};"
                                "const afp_plugin* anyfire_plugin(void) {{ return &table; }}",
                                start));
        EXPECT_TRUE(mentions(expectStoppedBy("plugin-abi-mismatch"), reason));
    }
}

TEST_F(PluginFile, SomeoneElsesPluginMayCrashOrHangAsItLoads) {
    buildLibrary(pluginFile("odd"), "void anyfire_plugin(void) { __builtin_trap(); }");
    EXPECT_TRUE(isStoppedBy(why("odd"), "plugin-crashed"));
    EXPECT_TRUE(mentions(said({"set=odd"}), "plugin-crashed"));
    buildLibrary(pluginFile("odd"), "int pause(void); void anyfire_plugin(void) { pause(); }");
    set("ANYFIRE_PROBE_TIMEOUT", "1");
    EXPECT_TRUE(isStoppedBy(why("odd"), "plugin-hung"));
}

TEST_F(PluginFile, NothingIsLoadedFromWhereAnyoneCanWrite) {
    copy(good, file);
    for (const std::string& open : {path(file), path("plugins"), path("")}) {
        chmod(open.c_str(), 0777);
        applyFix(expectStoppedBy("plugin-folder-unsafe").fixes, "chmod ");
        EXPECT_TRUE(isAvailable(why("cuda")));
    }
}

TEST_F(PluginFile, AnotherUsersFolderIsNotTrusted) {
    copy(good, file);
    if (chown(path("plugins").c_str(), 4321, 4321) != 0) {
        GTEST_SKIP() << "only root can give a folder away";
    }
    expectStoppedBy("plugin-folder-unsafe");
}

TEST_F(PluginFile, ALimitOnMemoryIsNotTakenForDamage) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    GTEST_SKIP() << "a sanitizer needs all of the address space";
#endif
    buildWrapper({buildLibrary("deps/libhuge.so.1", "char zeros[2000000000];"),
                  "-Wl,-rpath," + path("deps")});
    const auto whyAfter = [&](const std::string& fix) {
        return run({"bash", "-c", "ulimit -S -v 1000000\n" + fix + "\n\"$0\" why cuda",
                    builtFile("bin/anyfire")})
            .output;
    };
    const std::string report = whyAfter("");
    EXPECT_TRUE(namesCause(report, "process-limit"));
    EXPECT_TRUE(mentions(report, "fix:  ulimit -S -v unlimited\n"));
    EXPECT_TRUE(mentions(whyAfter("ulimit -S -v unlimited"), "cuda is available"));
}

TEST_F(PluginFile, ANoexecMountIsNamed) {
    const Outcome outcome = run(
        {"unshare", "--map-root-user", "--mount", "sh", "-c",
         R"(mount -t tmpfs -o noexec,mode=755 none "$1" && cp "$2" "$1/libafcuda.so" && "$0" why cuda)",
         builtFile("bin/anyfire"), path("plugins"), good});
    if (outcome.output.empty()) {
        GTEST_SKIP() << "this user may not mount a folder of its own: " << outcome.errors;
    }
    EXPECT_TRUE(namesCause(outcome.output, "plugin-on-noexec-mount"));
}

TEST_F(PluginFile, ASetIdProgramIgnoresOurVariables) {
    struct statvfs mount {};
    statvfs(path("").c_str(), &mount);
    const std::string program = copy(fixtureFile("diagnosis_client"), "set-id-client");
    if ((mount.f_flag & ST_NOSUID) || chown(program.c_str(), -1, 4321) != 0 ||
        system::contains(system::readFile("/proc/self/status").value(), "NoNewPrivs:\t1")) {
        GTEST_SKIP() << "a set-id program cannot be made here";
    }
    copy(good, pluginFile("example"));
    EXPECT_EQ(run({program, "status=example"}).output, "status=example -> available\n");
    chmod(program.c_str(), 02755);
    EXPECT_EQ(run({program, "status=example"}).output, "status=example -> plugin-not-found\n");
}

TEST_F(PluginFile, APluginThatNeedsNvvmIsToldWhichFolderToAdd) {
    buildLibrary("root/opt/cuda/lib64/libnvrtc.so.12", "");
    buildWrapper({buildLibrary("root/opt/cuda/nvvm/lib64/libnvvm.so.3", "")});
    const Status status = expectStoppedBy("nvvm-not-found");
    EXPECT_TRUE(mentions(status, "dlopen: libnvvm.so.3: cannot open"));
    EXPECT_TRUE(mentions(status.fixes.front(), path("root/opt/cuda/nvvm/lib64")));
    applyFix(status.fixes, "export ");
    EXPECT_TRUE(isAvailable(why("cuda")));
}

TEST_F(PluginFile, ADependencyThatIsCutShortDoesNotKillTheProgram) {
    const std::string needed = buildLibrary("deps/libneeded.so.1", "char filler[99999] = {1};");
    buildWrapper({needed, "-Wl,-rpath,$ORIGIN/../deps"});
    EXPECT_TRUE(isAvailable(why("cuda")));
    write(needed, system::readFile(needed)->substr(0, 5000));
    EXPECT_TRUE(mentions(expectStoppedBy("plugin-corrupt"), "libneeded.so.1"));
}

TEST_F(PluginFile, AFailureIsDiagnosedAgainstWhatTheHostHasLoaded) {
    const std::string old = buildLibrary("conda/libneeded.so.1", "");
    buildWrapper({buildLibrary("deps/libneeded.so.1", "int fresh;"), "-Wl,-rpath," + path("deps"),
                  write("user.c", "extern int fresh; int* use = &fresh;")});
    EXPECT_TRUE(isAvailable(why("cuda")));
    const std::string lines = said({"dlopen=" + old, "set=cuda"});
    EXPECT_TRUE(mentions(lines, "(symbol-not-found)"));
    EXPECT_TRUE(mentions(lines, old + " was chosen because this process had already loaded it"));
}

TEST_F(PluginFile, ALongReasonStillEndsWithTheCommandThatTellsAll) {
    std::string folder;
    for (int i = 0; i < 600; ++i) {
        folder += i % 100 == 0 ? "/ü" : "ü";
    }
    write("deep" + folder + "/libafcuda.so", "");
    set("ANYFIRE_PLUGIN_PATH", path("deep" + folder));
    const std::string lines = said({"set=cuda"});
    EXPECT_TRUE(lines.ends_with(" why cuda\n")) << lines;
    EXPECT_FALSE(mentions(system::printable(lines), "\\x"));
}

}  // namespace
}  // namespace anyfire::test
