#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <fstream>
#include <random>
#include <thread>

#include "values.hpp"

namespace anyfire::test {
namespace {

template <class T>
std::string bytesOf(std::initializer_list<T> values) {
    return {reinterpret_cast<const char*>(values.begin()), values.size() * sizeof(T)};
}

/// Two arrays, written out from the format's description.
std::string sampleFile() {
    return "\1" + bytesOf({2}) +  //
           bytesOf({1}) + "a" + bytesOf<int64_t>({41}) + char{f32} +
           bytesOf<int64_t>({2, 1, 1, 1}) + bytesOf({1.5F, 2.5F}) +  //
           bytesOf({2}) + "é" + bytesOf<int64_t>({35}) + char{s16} +
           bytesOf<int64_t>({1, 1, 1, 1}) + bytesOf<int16_t>({-7});
}

class Files : public EveryBackend {
  protected:
    void SetUp() override {
        ASSERT_NE(mkdtemp(folder_.data()), nullptr);
        path_ = folder_ + "/größe 1.af";
        EveryBackend::SetUp();
    }

    void TearDown() override {
        unlink(path());
        EXPECT_EQ(rmdir(folder_.c_str()), 0) << "a draft was left behind";
    }

    const char* path() const { return path_.c_str(); }
    void store(const std::string& bytes) const { std::ofstream(path_, std::ios::binary) << bytes; }

    std::string contents() const {
        std::ifstream file(path_, std::ios::binary);
        return {std::istreambuf_iterator<char>(file), {}};
    }

    af_err read(unsigned index) const {
        af_array array = nullptr;
        const af_err result = af_read_array_index(&array, path(), index);
        af_release_array(array);
        return result;
    }

    std::string folder_ = testing::TempDir() + "arrays-XXXXXX";
    std::string path_;
};

ON_EVERY_BACKEND(Files);

TEST_P(Files, HaveArrayFiresBytes) {
    EXPECT_EQ(af::saveArray("a", arrayOf({1.5, 2.5}), path(), true), 0);
    EXPECT_EQ(af::saveArray("é", arrayOf({-7}, s16), path(), true), 1);
    EXPECT_EQ(contents(), sampleFile());
    EXPECT_TRUE(holds(af::readArray(path(), 0U), {1.5, 2.5}));
    EXPECT_TRUE(holds(af::readArray(path(), "é"), {-7}));
    EXPECT_EQ(af::readArrayCheck(path(), "b"), -1);
    EXPECT_EQ(errorOf([&] { af::readArray(path(), "b"); }), AF_ERR_INVALID_ARRAY);
    EXPECT_EQ(read(2), AF_ERR_ARG);
}

TEST_P(Files, EveryTypeAndEmptyShapesComeBack) {
    for (const af::dtype type : realTypes) {
        const Reals host = seededIntegers({3, 2, 2}, type, 0, 1);
        af::saveArray("", upload(host, type), path());
        EXPECT_EQ(af::readArray(path(), "").type(), type);
        EXPECT_TRUE(matches(af::readArray(path(), ""), host));
    }
    af::saveArray("z", upload(seededComplex(3, 1), c64), path());
    af::saveArray("none", af::array(af::dim4(0, 3)), path(), true);
    EXPECT_TRUE(matches(af::readArray(path(), "z"), seededComplex(3, 1)));
    EXPECT_EQ(af::readArray(path(), "none").dims(), af::dim4(0, 3));
}

TEST_P(Files, SavingKeepsTheModeAndFollowsLinks) {
    store(sampleFile());
    ASSERT_EQ(chmod(path(), 0640), 0);
    const std::string link = folder_ + "/link";
    ASSERT_EQ(symlink(path(), link.c_str()), 0);
    af::saveArray("new", arrayOf({4}), link.c_str());
    unlink(link.c_str());
    struct stat status {};
    ASSERT_EQ(stat(path(), &status), 0);
    EXPECT_EQ(status.st_mode & 0777, 0640U);
    EXPECT_TRUE(holds(af::readArray(path(), "new"), {4}));
}

TEST_P(Files, SavingThroughADanglingLinkMakesItsTarget) {
    const std::string link = folder_ + "/link";
    ASSERT_EQ(symlink(path(), link.c_str()), 0);
    af::saveArray("new", arrayOf({4}), link.c_str());
    unlink(link.c_str());
    EXPECT_TRUE(holds(af::readArray(path(), "new"), {4}));
}

TEST_P(Files, ASaveThatRunsOutOfRoomLeavesTheOldFile) {
    store(sampleFile());
    const af::array large = upload(counting(4096));
    rlimit usual{};
    ASSERT_EQ(getrlimit(RLIMIT_FSIZE, &usual), 0);
    const rlimit tight{1024, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tight);
    const af_err replacing = errorOf([&] { af::saveArray("large", large, path()); });
    const af_err appending = errorOf([&] { af::saveArray("large", large, path(), true); });
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);
    EXPECT_EQ(replacing, AF_ERR_ARG);
    EXPECT_EQ(appending, AF_ERR_ARG);
    EXPECT_EQ(contents(), sampleFile());
}

TEST_P(Files, AppendingRecoversFromAnAppendThatWasCutOff) {
    std::string uncounted = sampleFile();
    uncounted[1] = 1;
    store(uncounted.substr(0, uncounted.size() - 1));
    EXPECT_EQ(af::saveArray("é", arrayOf({-7}, s16), path(), true), 1);
    EXPECT_EQ(contents(), sampleFile());

    store(uncounted);
    EXPECT_EQ(af::saveArray("third", arrayOf({3}), path(), true), 2);
    EXPECT_TRUE(holds(af::readArray(path(), "é"), {-7}));
}

TEST_P(Files, ALongFileIsWalkedAgainOnceItHasChanged) {
    const auto fill = [&](int count, int lengthOfFirst) {
        unlink(path());
        for (int index = 0; index < count; ++index) {
            const std::vector<double> values(index == 0 ? lengthOfFirst : 1, index);
            ASSERT_EQ(af::saveArray(std::to_string(index).c_str(), arrayOf(values), path(), true),
                      index);
        }
    };
    fill(70, 3);
    const std::string other = contents();
    fill(80, 1);
    EXPECT_TRUE(holds(af::readArray(path(), 79), {79}));
    EXPECT_TRUE(holds(af::readArray(path(), "66"), {66}));

    store(other);
    EXPECT_TRUE(holds(af::readArray(path(), 66), {66}));
    EXPECT_EQ(af::readArrayCheck(path(), "79"), -1);
    EXPECT_EQ(af::saveArray("next", arrayOf({5}), path(), true), 70);
    EXPECT_TRUE(holds(af::readArray(path(), "next"), {5}));
}

TEST_P(Files, AppendsDisturbNoReaderAndWaitForNoForkedChild) {
    constexpr int count = 300;
    const af::array value = arrayOf({1});
    af::saveArray("first", value, path());
    std::atomic<bool> isOver = false;
    std::jthread appender([&] {
        af::setBackend(GetParam());
        for (int index = 1; index < count; ++index) {
            EXPECT_EQ(af::saveArray("more", value, path(), true), index);
        }
        isOver = true;
    });
    while (af::readArrayCheck(path(), "more") < 0) {
    }
    constexpr unsigned patienceSeconds = 60;
    const pid_t child = fork();
    if (child == 0) {
        sleep(patienceSeconds);
        _exit(0);
    }
    for (int index = 0; !isOver;) {
        EXPECT_EQ(af_read_array_key_check(&index, path(), "absent"), AF_SUCCESS);
    }
    int status = 0;
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
    EXPECT_TRUE(WIFSIGNALED(status)) << "the appends went on only when the child had ended";
}

TEST_P(Files, DamageIsNamed) {
    const auto complaintAbout = [&](size_t place, const std::string& bytes) {
        store(sampleFile().replace(place, bytes.size(), bytes));
        EXPECT_EQ(read(0), AF_ERR_ARG);
        return lastError();
    };
    const auto mentions = [](const std::string& message, const char* words) {
        return message.find(words) != std::string::npos;
    };
    EXPECT_PRED2(mentions, complaintAbout(0, "P"), "not an array file");
    EXPECT_PRED2(mentions, complaintAbout(5, bytesOf({-1})), "the key's length is -1");
    EXPECT_PRED2(mentions, complaintAbout(18, "c"), "the type is 99");
    EXPECT_PRED2(mentions, complaintAbout(19, bytesOf<int64_t>({-2})), "the dims are -2x1x1x1");
    const int64_t huge = int64_t{1} << 40;
    EXPECT_PRED2(
        mentions,
        complaintAbout(10, bytesOf<int64_t>({33 + 4 * huge}) + char{f32} + bytesOf({huge})),
        "cut short");

    store("some notes");
    EXPECT_EQ(errorOf([&] { af::saveArray("a", arrayOf({1}), path(), true); }), AF_ERR_ARG);
    EXPECT_EQ(contents(), "some notes");
    unlink(path());
    ASSERT_EQ(mkfifo(path(), 0600), 0);
    EXPECT_EQ(read(0), AF_ERR_ARG);
    EXPECT_PRED2(mentions, lastError(), "not a regular file");
}

TEST_P(Files, RandomDamageNeverAsksForMoreMemoryThanTheFileHolds) {
    const std::string whole = sampleFile();
    for (size_t length = 0; length < whole.size(); ++length) {
        store(whole.substr(0, length));
        EXPECT_EQ(read(1), AF_ERR_ARG) << length;
    }
    std::mt19937 random(11);
    for (int round = 0; round < 1000; ++round) {
        std::string damaged = whole;
        for (int hits = 1 + round % 3; hits > 0; --hits) {
            damaged[random() % damaged.size()] = static_cast<char>(random());
        }
        store(damaged);
        const af_err result = read(round % 2);
        ASSERT_TRUE(result == AF_SUCCESS || result == AF_ERR_ARG) << round << ": " << lastError();
    }
}

}  // namespace
}  // namespace anyfire::test
