// A plugin with two devices that passes its work to the CPU plugin, after asking the test.
#pragma once

#include <anyfire/plugin/base.h>

#include <atomic>
#include <functional>
#include <string_view>

namespace anyfire::test {

inline constexpr const char* cpuPluginVariable = "ANYFIRE_TEST_CPU_PLUGIN";
inline constexpr const char* faultWords = "a fault that the test asked for";

struct PluginControls {
    /// Gives AFP_OK to let the call go on. Set it only while no thread uses the plugin.
    std::function<afp_result(std::string_view slot)> beforeCall;

    std::atomic<size_t> capacity = SIZE_MAX;
    std::atomic<size_t> allocatedBytes = 0;
    /// Buffers, prepared programs and events.
    std::atomic<long> liveObjects = 0;
};

}  // namespace anyfire::test

extern "C" __attribute__((visibility("default"))) anyfire::test::PluginControls* pluginControls();
