#include "support.hpp"

#include <dlfcn.h>
#include <sys/wait.h>

#include <thread>

#include "system/files.hpp"
#include "system/library_search.hpp"

namespace anyfire::test {
namespace {

std::string testPluginFolder() {
    return system::parentOf(system::realPath("/proc/self/exe")) + "/test_plugins";
}

class Surroundings : public testing::Environment {
    void SetUp() override {
        GTEST_FLAG_SET(death_test_style, "threadsafe");
        const std::string own = system::parentOf(*system::mappedLibrary("libaf.so.3")) + "/anyfire";
        setenv("ANYFIRE_PLUGIN_PATH", (own + ":" + testPluginFolder()).c_str(), 1);
        setenv(cpuPluginVariable, (own + "/libafcpu.so").c_str(), 1);
        // So that the CPU plugin shares its work on any machine.
        setenv("ANYFIRE_NUM_THREADS", "3", 0);
    }
};

const auto* const surroundings = testing::AddGlobalTestEnvironment(new Surroundings);

}  // namespace

PluginControls& controlsOf(const std::string& backend) {
    void* plugin = dlopen((testPluginFolder() + "/libaf" + backend + ".so").c_str(), RTLD_NOW);
    return *reinterpret_cast<decltype(&pluginControls)>(dlsym(plugin, "pluginControls"))();
}

Refusal refusalOf(const std::function<void()>& body) {
    try {
        body();
    } catch (af::exception& error) {
        return {error.err(), error.what()};
    }
    return {};
}

void onThreads(int count, const std::function<void(int)>& body) {
    std::vector<std::jthread> threads;
    for (int number = 0; number < count; ++number) {
        threads.emplace_back([&body, number] {
            EXPECT_EQ(refusalOf([&] { body(number); }).words, "") << "on thread " << number;
        });
    }
}

int inChild(const std::function<bool()>& body) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(60);
        bool succeeded = false;
        std::fputs(refusalOf([&] { succeeded = body(); }).words.c_str(), stderr);
        _exit(succeeded ? 0 : 1);
    }
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

}  // namespace anyfire::test
