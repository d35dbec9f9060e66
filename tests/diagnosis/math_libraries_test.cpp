// The CPU plugin's BLAS, LAPACK and FFTW: absent, broken, and deadly at their first call.
#include "system/files.hpp"
#include "system/library_search.hpp"
#include "tests/diagnosis/scene.hpp"

namespace anyfire::test {
namespace {

class MathLibraries : public Scene {
  protected:
    MathLibraries() {
        for (const char* name : {"BLAS", "LAPACK", "FFTWF", "FFTW"}) {
            unset(text("ANYFIRE_{}_LIBRARY", name));
        }
    }

    /// Makes one of this machine's libraries part of the scene's.
    std::string install(const std::string& soname) const {
        return link(system::findLibrary(soname).at(0).path, "root/usr/lib/" + soname);
    }

    std::string outputOf(const std::string& step) const { return client({"set=cpu", step}).output; }
};

Component componentOf(const Status& status, const std::string& name) {
    for (const Component& component : status.components) {
        if (component.name == name) {
            return component;
        }
    }
    ADD_FAILURE() << "no component " << name << " in " << everythingIn(status);
    return {};
}

TEST_F(MathLibraries, AMissingOneCostsOnlyItsOwnFunctions) {
    const std::string fftw = install("libfftw3f.so.3");
    const Status status = why("cpu");
    EXPECT_TRUE(isAvailable(status));
    EXPECT_EQ(componentOf(status, "FFTW (f32)").path, fftw);
    EXPECT_EQ(componentOf(status, "BLAS").cause, "math-library-not-found");
    EXPECT_TRUE(mentions(findingOf(status, "math-library-not-found"), "libopenblas0"));

    EXPECT_TRUE(mentions(outputOf("compute"), "7425"));
    EXPECT_TRUE(mentions(outputOf("fft"), "fft -> 8"));
    const std::string refusal = outputOf("matmul");
    EXPECT_TRUE(mentions(refusal, "error 501"));
    EXPECT_TRUE(mentions(refusal, "math-library-not-found"));
    EXPECT_TRUE(mentions(refusal, "install OpenBLAS"));

    install("libopenblas.so.0");
    EXPECT_TRUE(mentions(outputOf("matmul"), "matmul -> 8"));
}

TEST_F(MathLibraries, ABrokenFileGivesWayToTheNext) {
    write("root/usr/lib/libopenblas.so.0", "not a library");
    EXPECT_TRUE(mentions(outputOf("matmul"), "libopenblas.so.0: it is not an ELF file"));
    // Not this machine's libblas.so.3, which may be a wrapper that needs the broken file.
    const std::string other =
        link(system::findLibrary("libopenblas.so.0").at(0).path, "root/usr/lib/libblas.so.3");
    EXPECT_EQ(componentOf(why("cpu"), "BLAS").path, other);
    EXPECT_TRUE(mentions(outputOf("matmul"), "matmul -> 8"));
}

TEST_F(MathLibraries, OneWhoseDependencyIsCutShortDoesNotEndTheProgram) {
    const std::string helper = buildLibrary("deps/libhelper.so.1", "char table[100000] = {1};");
    buildLibrary("root/usr/lib/libopenblas.so.0", "",
                 {helper, "-Wl,--enable-new-dtags,-rpath," + path("deps")});
    copy(helper, "good/libhelper.so.1");
    write(helper, system::readFile(helper).value().substr(0, 8192));
    EXPECT_TRUE(mentions(outputOf("matmul"), helper + ": it is cut short"));
    EXPECT_FALSE(hasFinding(why("cpu"), "blas-kernel-not-found"));

    set("LD_LIBRARY_PATH", path("good"));
    EXPECT_TRUE(mentions(outputOf("matmul"), "has no function sgemm_"));
}

TEST_F(MathLibraries, ACutFileIsFoundThroughAnInheritedRpathOrAFullPath) {
    const std::string helper = path("deps/libhelper.so.1");
    for (const std::string& soname : Strings{"libhelper.so.1", helper}) {
        buildLibrary(helper, "char table[100000] = {1};", {"-Wl,-soname," + soname});
        buildLibrary("root/usr/lib/libopenblas.so.0", "",
                     {buildLibrary("deps/libmiddle.so.1", "", {helper}),
                      "-Wl,--disable-new-dtags,-rpath," + path("deps")});
        write(helper, system::readFile(helper).value().substr(0, 8192));
        EXPECT_TRUE(mentions(outputOf("matmul"), helper + ": it is cut short")) << soname;
    }
}

TEST_F(MathLibraries, ABuildForANewerProcessorIsNotTakenFromTheLoadersCache) {
    const std::string plain = buildLibrary("root/usr/lib/libopenblas.so.0", "");
    buildLibrary("root/usr/lib/glibc-hwcaps/x86-64-v4/libopenblas.so.0", "");
    write("root/etc/ld.so.conf", "/usr/lib\n");
    run({"unshare", "--map-root-user", "/sbin/ldconfig", "-r", path("root")});
    if (!system::exists(path("root/etc/ld.so.cache"))) {
        GTEST_SKIP() << "this user may not run ldconfig on a root of its own";
    }
    const std::string refusal = outputOf("matmul");
    EXPECT_TRUE(mentions(refusal, plain));
    EXPECT_FALSE(mentions(refusal, "glibc-hwcaps"));
}

TEST_F(MathLibraries, ATightLimitIsNotTakenForABrokenInstall) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    GTEST_SKIP() << "a sanitizer needs all of the address space";
#endif
    buildLibrary("root/usr/lib/libopenblas.so.0", "char zeros[2000000000];");
    const Outcome outcome =
        run({"bash", "-c", "ulimit -S -v 1000000; \"$0\" why cpu", builtFile("bin/anyfire")});
    EXPECT_TRUE(mentions(outcome.output, "warning process-limit"));
}

TEST_F(MathLibraries, ALibraryThatWasAskedForIsNeverReplaced) {
    install("libopenblas.so.0");
    set("ANYFIRE_BLAS_LIBRARY", buildLibrary("lib/libother.so", "void other(void) {}"));
    const std::string refusal = outputOf("matmul");
    EXPECT_TRUE(mentions(refusal, "has no function sgemm_"));
    EXPECT_TRUE(mentions(refusal, "ANYFIRE_BLAS_LIBRARY"));
}

TEST_F(MathLibraries, ABlasThatExitsAtItsFirstCallIsNamed) {
    const std::string blas = buildLibrary("root/usr/lib/libmkl_rt.so.2", R"(
        #include <stdio.h>
        #include <stdlib.h>
        static void die(void) {
            fputs("Intel MKL FATAL ERROR: Cannot load libmkl_avx2.so\n", stderr);
            exit(2);
        }
        #define FORMS(name) void s##name(void) { die(); } void d##name(void) { die(); } \
                            void c##name(void) { die(); } void z##name(void) { die(); }
        FORMS(gemm_) FORMS(gemv_) FORMS(trsm_))");
    const Finding finding = findingOf(why("cpu"), "blas-kernel-not-found");
    EXPECT_TRUE(mentions(finding, "Cannot load libmkl_avx2.so"));
    EXPECT_TRUE(mentions(finding, blas));
}

}  // namespace
}  // namespace anyfire::test
