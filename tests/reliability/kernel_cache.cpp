#include "gpu/kernel_cache.hpp"

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "gpu/disk_cache.hpp"
#include "support.hpp"
#include "support/failure.hpp"
#include "system/files.hpp"
#include "system/process.hpp"

namespace {

/// If set, a write stops half way and then calls this.
void (*interruption)() = nullptr;

}  // namespace

extern "C" ssize_t __real_write(int descriptor, const void* bytes, size_t count);

extern "C" ssize_t __wrap_write(int descriptor, const void* bytes, size_t count) {
    if (interruption == nullptr) {
        return __real_write(descriptor, bytes, count);
    }
    __real_write(descriptor, bytes, count / 2);
    interruption();
    return -1;
}

namespace anyfire::test {
namespace {

namespace fs = std::filesystem;
using gpu::DiskCache;

constexpr uid_t nobody = 65534;

class Folder {
  protected:
    Folder() {
        std::string pattern = testing::TempDir() + "anyfire-cache-XXXXXX";
        top = mkdtemp(pattern.data());
        folder = top + "/cache/kernels";
    }
    ~Folder() { fs::remove_all(top); }

    system::Strings files() const { return system::matchPaths(folder + "/*"); }

    static void overwrite(const std::string& path, const std::string& bytes) {
        std::ofstream(path, std::ios::binary) << bytes;
    }

    std::string top;
    std::string folder;
};

class OnDisk : public Folder, public testing::Test {
  protected:
    DiskCache cache{folder};
};

mode_t modeOf(const std::string& path) {
    return static_cast<mode_t>(fs::status(path).permissions());
}

TEST_F(OnDisk, IsPrivateWhateverTheUmask) {
    const mode_t usual = umask(0);
    cache.store("key", "binary");
    umask(usual);
    EXPECT_EQ(cache.find("key"), "binary");
    EXPECT_EQ(cache.find("other key"), std::nullopt);
    EXPECT_EQ(modeOf(folder), 0700);
    EXPECT_EQ(modeOf(system::parentOf(folder)), 0700);
    EXPECT_EQ(modeOf(files().at(0)), 0600);
}

TEST_F(OnDisk, RefusesAnEntryWithAnyByteChangedOrLost) {
    cache.store("key", "binary");
    const std::string path = files().at(0);
    const std::string whole = *system::readFile(path);
    for (size_t place = 0; place < whole.size(); ++place) {
        std::string changed = whole;
        changed[place] ^= 1;
        for (const std::string& damaged : {changed, whole.substr(0, place), whole + '\0'}) {
            overwrite(path, damaged);
            EXPECT_EQ(cache.find("key"), std::nullopt) << place;
        }
    }
    EXPECT_EQ(cache.damagedEntries().size(), 1);
    cache.store("key", "binary");
    EXPECT_EQ(cache.find("key"), "binary");
    EXPECT_TRUE(cache.damagedEntries().empty());
}

TEST_F(OnDisk, RefusesWhateverElseHasAnEntrysName) {
    cache.store("key", "binary");
    const std::string path = files().at(0);
    fs::rename(path, top + "/moved");
    fs::create_symlink(top + "/moved", path);
    EXPECT_EQ(cache.find("key"), std::nullopt);

    fs::remove(path);
    cache.store("other key", "other binary");
    fs::rename(files().at(0), path);
    EXPECT_EQ(cache.find("key"), std::nullopt);

    fs::remove(path);
    ASSERT_EQ(mkfifo(path.c_str(), 0600), 0);
    EXPECT_EQ(cache.find("key"), std::nullopt);
}

TEST_F(OnDisk, LoadsNothingThatAnotherUserCouldHaveWritten) {
    cache.store("key", "binary");
    chmod(top.c_str(), 0755);
    for (const std::string& place : {files().at(0), folder, system::parentOf(folder)}) {
        const mode_t usual = modeOf(place);
        chmod(place.c_str(), 0777);
        EXPECT_EQ(cache.find("key"), std::nullopt) << place;
        chmod(place.c_str(), usual);
        EXPECT_EQ(cache.find("key"), "binary");
    }
    chmod(folder.c_str(), 01777);
    cache.store("other key", "other binary");
    EXPECT_EQ(files().size(), 1);
}

TEST_F(OnDisk, LoadsNothingThatAnotherUserOwns) {
    cache.store("key", "binary");
    for (const std::string& place : {files().at(0), folder}) {
        if (chown(place.c_str(), nobody, -1) != 0) {
            GTEST_SKIP() << "only root can give a file away";
        }
        EXPECT_EQ(cache.find("key"), std::nullopt) << place;
        ASSERT_EQ(chown(place.c_str(), geteuid(), -1), 0);
        EXPECT_EQ(cache.find("key"), "binary");
    }
}

TEST_F(OnDisk, StaysWithinItsCapacityAndKeepsWhatIsUsed) {
    constexpr size_t capacity = 256 << 10;
    const DiskCache small(folder, capacity);
    small.store("favourite", "binary");
    overwrite(folder + "/notes.txt", "the user's own");
    for (int key = 0; key < 500; ++key) {
        small.store(std::to_string(key), std::string(2000, 'x'));
        ASSERT_EQ(small.find("favourite"), "binary");
        size_t bytes = 0;
        for (const std::string& file : files()) {
            bytes += fs::file_size(file);
        }
        ASSERT_LE(bytes, capacity);
    }
    EXPECT_EQ(small.find("0"), std::nullopt);
    EXPECT_TRUE(small.find("499"));
    EXPECT_TRUE(fs::exists(folder + "/notes.txt"));
    small.store("too large", std::string(capacity, 'x'));
    EXPECT_EQ(small.find("too large"), std::nullopt);
}

TEST_F(OnDisk, ServesSixteenProcessesAtOnce) {
    const auto binaryFor = [](int key) { return std::string(20000, static_cast<char>('a' + key)); };
    const auto use = [&] {
        const DiskCache small(folder, 256 << 10);
        for (int step = 0; step < 200; ++step) {
            const int key = step % 20;
            small.store(std::to_string(key), binaryFor(key));
            if (small.find(std::to_string(key)).value_or(binaryFor(key)) != binaryFor(key)) {
                return false;
            }
        }
        return true;
    };
    onThreads(16, [&](int) { EXPECT_EQ(inChild(use), 0); });
    EXPECT_FALSE(files().empty());
    EXPECT_TRUE(cache.damagedEntries().empty());
    EXPECT_TRUE(system::matchPaths(folder + "/*.tmp*").empty());
}

TEST_F(OnDisk, OutlivesAWriterThatIsKilled) {
    cache.store("key", "binary");
    const int status = inChild([&] {
        interruption = [] { raise(SIGKILL); };
        cache.store("key", "newer binary");
        return true;
    });
    EXPECT_EQ(WTERMSIG(status), SIGKILL);
    EXPECT_EQ(cache.find("key"), "binary");
    EXPECT_TRUE(cache.damagedEntries().empty());

    const system::Strings drafts = system::matchPaths(folder + "/*.tmp*");
    ASSERT_EQ(drafts.size(), 1);
    fs::last_write_time(drafts[0], fs::last_write_time(drafts[0]) - std::chrono::hours(1));
    for (int key = 0; key < 40; ++key) {
        DiskCache(folder, 4096).store(std::to_string(key), std::string(200, 'x'));
    }
    EXPECT_FALSE(fs::exists(drafts[0]));
}

TEST_F(OnDisk, LeavesNoScrapsOnAFullDisk) {
    cache.store("key", "binary");
    interruption = [] { errno = ENOSPC; };
    cache.store("key", "newer binary");
    cache.store("other key", "other binary");
    interruption = nullptr;
    EXPECT_EQ(files().size(), 1);
    EXPECT_EQ(cache.find("key"), "binary");
}

TEST_F(OnDisk, DoesNotTripALimitOnFileSize) {
    const auto storeTooMuch = [&] {
        const rlimit limit{1000, 1000};
        setrlimit(RLIMIT_FSIZE, &limit);
        cache.store("key", std::string(2000, 'x'));
        return files().empty();
    };
    EXPECT_EQ(inChild(storeTooMuch), 0);
}

TEST_F(OnDisk, OnlyMissesWithoutAHome) {
    overwrite(top + "/file", "");
    for (const std::string& place : {std::string(), top + "/file", top + "/file/below"}) {
        DiskCache(place).store("key", "binary");
        EXPECT_EQ(DiskCache(place).find("key"), std::nullopt) << place;
    }
}

TEST_F(OnDisk, StillHitsInAReadOnlyHome) {
    const auto asOrdinaryUser = [&] {
        if (chown(top.c_str(), nobody, -1) == 0 && setuid(nobody) != 0) {
            return false;
        }
        cache.store("key", "binary");
        chmod(folder.c_str(), 0500);
        cache.store("other key", "other binary");
        const bool isRight = cache.find("key") == "binary" && !cache.find("other key");
        chmod(folder.c_str(), 0700);
        return isRight;
    };
    EXPECT_EQ(inChild(asOrdinaryUser), 0);
}

/// A device whose binaries are their sources.
class InMemory : public Folder, public testing::Test, public gpu::Device {
  protected:
    struct Loaded : gpu::Kernel {
        uint32_t maxGroupSize() const override { return 1; }
        void launch(const gpu::Grid&, std::span<const gpu::Argument>) override {}
    };

    const gpu::Traits& traits() const override { return traits_; }
    const afp_host& host() const override { return host_; }
    afp_memory allocate(size_t) override { return nullptr; }
    void zero(afp_memory, size_t) override {}

    std::string compile(const std::string& source) override {
        ++compilations;
        return source;
    }

    std::unique_ptr<gpu::Kernel> load(const std::string&, const char*) override {
        if (std::exchange(refusesNext, false)) {
            throw support::Failure(AFP_FAILED, "made for another driver");
        }
        return std::make_unique<Loaded>();
    }

    static std::shared_ptr<gpu::Kernel> get(gpu::KernelCache& kernels, const std::string& source) {
        return kernels.get(gpu::digestOf(source), "entry", [&] { return source; });
    }

    void getInNewProcess() {
        gpu::KernelCache kernels(*this);
        get(kernels, "source");
    }

    std::atomic<int> compilations = 0;
    bool refusesNext = false;
    gpu::Traits traits_;
    afp_host host_{.context = &folder, .kernel_cache_directory = [](void* path) {
                       return static_cast<std::string*>(path)->c_str();
                   }};
};

TEST_F(InMemory, CompilesOnceForManyThreads) {
    gpu::KernelCache kernels(*this);
    onThreads(32, [&](int) { get(kernels, "source"); });
    EXPECT_EQ(compilations, 1);
}

TEST_F(InMemory, CompilesAgainForAnotherCompilerOrARefusedBinary) {
    getInNewProcess();
    getInNewProcess();
    EXPECT_EQ(compilations, 1);
    refusesNext = true;
    getInNewProcess();
    EXPECT_EQ(compilations, 2);
    traits_.compiler = "newer";
    getInNewProcess();
    EXPECT_EQ(compilations, 3);
}

TEST_F(InMemory, LetsGoOfTheKernelUsedLongestAgo) {
    folder.clear();
    gpu::KernelCache kernels(*this);
    const std::weak_ptr<gpu::Kernel> favourite = get(kernels, "favourite");
    const std::weak_ptr<gpu::Kernel> forgotten = get(kernels, "forgotten");
    for (size_t count = 2; count <= gpu::KernelCache::capacity; ++count) {
        get(kernels, "favourite");
        get(kernels, std::to_string(count));
    }
    EXPECT_FALSE(favourite.expired());
    EXPECT_TRUE(forgotten.expired());
}

class RealKernels : public Folder, public EveryBackend {};
INSTANTIATE_TEST_SUITE_P(, RealKernels, testing::Values(AF_BACKEND_OPENCL, AF_BACKEND_CUDA),
                         test::backendName);

TEST_P(RealKernels, Run) {
    EXPECT_TRUE(matches(upload(Reals({2}, {1, 2})) * 2, Reals({2}, {2, 4})));
}

TEST_P(RealKernels, AreCompiledAgainOnlyAfterDamage) {
    const auto compiles = [&] {
        const system::Outcome outcome = system::run(
            {.arguments = {system::realPath("/proc/self/exe"),
                           "--gtest_filter=RealKernels.Run/" + anyfire::backendName(GetParam())},
             .variables = {"ANYFIRE_TRACE=compile", "AF_JIT_KERNEL_CACHE_DIRECTORY=" + folder},
             .deadline = std::chrono::minutes(2)});
        EXPECT_TRUE(outcome.succeeded()) << outcome.output;
        return mentions(outcome.errors, "bytes of source");
    };
    EXPECT_TRUE(compiles());
    EXPECT_FALSE(compiles());
    for (const std::string& file : files()) {
        fs::resize_file(file, fs::file_size(file) / 2);
    }
    EXPECT_TRUE(compiles());
    EXPECT_TRUE(DiskCache(folder).damagedEntries().empty());
}

}  // namespace
}  // namespace anyfire::test
