#pragma once

#include <anyfire.h>

#include <functional>

#include "plugin/faulty_plugin.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/host_array.hpp"

namespace anyfire::test {

/// Of the test plugin "faulty" or "bare".
PluginControls& controlsOf(const std::string& backend);

struct Refusal {
    af_err code = AF_SUCCESS;
    std::string words;
};

Refusal refusalOf(const std::function<void()>& body);

inline bool mentions(const std::string& whole, const std::string& part) {
    return whole.find(part) != std::string::npos;
}

/// Runs `body` on this many new threads, each with its number. An exception fails the test.
void onThreads(int count, const std::function<void(int)>& body);

/// Runs `body` in a forked child, and gives its wait status: 0 if it returned true within a minute.
int inChild(const std::function<bool()>& body);

/// Runs the rest of the test in a new copy of this program, which has used no backend yet.
#define EXPECT_CLEAN_EXIT(statement) EXPECT_EXIT(statement, testing::ExitedWithCode(0), "")

}  // namespace anyfire::test
