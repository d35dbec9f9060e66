// A machine in a temporary folder, on which the real tool and a real client program are run.
#pragma once

#include <gtest/gtest.h>

#include <anyfire/status_data.hpp>
#include <map>
#include <set>
#include <string>

#include "system/process.hpp"
#include "system/strings.hpp"
#include "system/text.hpp"

namespace anyfire::test {

using system::Outcome;
using system::Strings;

/// Paths in the source tree, the build tree ("lib/anyfire/libafcpu.so") and the built stand-ins.
std::string sourceFile(const std::string& relative);
std::string builtFile(const std::string& relative);
std::string fixtureFile(const std::string& name);

/// Programs start with an empty environment but for PATH, HOME ("home" in the scene) and
/// ANYFIRE_SYSTEM_ROOT ("root", which is empty at first). Relative paths are within the scene, and
/// whatever makes a file also makes its folders, and gives its absolute path.
class Scene : public testing::Test {
  protected:
    Scene();
    ~Scene() override;

    std::string path(const std::string& relative) const;
    std::string makeFolder(const std::string& relative) const;
    std::string write(const std::string& relative, const std::string& bytes, int mode = 0644) const;
    std::string copy(const std::string& source, const std::string& relative) const;
    std::string link(const std::string& target, const std::string& relative) const;
    void remove(const std::string& relative) const;
    /// Builds C source into a shared library whose soname is its file name.
    std::string buildLibrary(const std::string& relative, const std::string& source,
                             const Strings& flags = {}) const;

    void set(const std::string& name, const std::string& value) { variables_[name] = value; }
    void unset(const std::string& name) { variables_.erase(name); }
    /// From here on, file modes bind the programs that are run, even if the tests run as root.
    void obeyFileModes() { obeyFileModes_ = true; }

    /// In the scene's folder "work".
    Outcome run(const Strings& arguments) const;
    Outcome tool(Strings arguments) const;
    /// Runs fixtures/client.cpp, which lists its steps, such as {"set=opencl", "compute"}.
    Outcome client(Strings steps) const;

    /// `anyfire why BACKEND --json` and `anyfire doctor --library FILE --json`.
    Status why(const std::string& backend) const;
    Status whyLibrary(const std::string& file) const;
    /// The "machine" part of `anyfire doctor --json`.
    Status machine() const;

    /// Runs a fix in bash, as a user who pastes it would; the variables that it sets stay set.
    void apply(const std::string& command);
    /// The same for the first fix that has `start` in it, from there to its end.
    void applyFix(const Strings& fixes, const std::string& start);

    /// For a fix that needs root or the network. Runs it in a bash that can start no program, and
    /// gives the commands that it asked for, so that the test can do what they would.
    std::string commandsIn(const std::string& fix) const;

  private:
    std::string folder_;
    std::map<std::string, std::string> variables_;
    bool obeyFileModes_ = false;
};

/// The blocker or warning with this cause. If there is none, the test fails and shows the status.
Finding findingOf(const Status& status, const std::string& cause);
bool hasFinding(const Status& status, const std::string& cause);

/// All of its text, for failure messages and for mentions().
std::string everythingIn(const Status& status);
std::string everythingIn(const Finding& finding);

testing::AssertionResult mentions(const std::string& whole, const std::string& part);
testing::AssertionResult mentions(const Finding& finding, const std::string& part);
testing::AssertionResult mentions(const Status& status, const std::string& part);
testing::AssertionResult isAvailable(const Status& status);
/// Unavailable, and `cause` is what stopped the load.
testing::AssertionResult isStoppedBy(const Status& status, const std::string& cause);

/// For a cause that shows only in a program's output.
testing::AssertionResult namesCause(const std::string& output, const std::string& cause);

/// Each cause that a test has looked for and found, by any of the functions above.
std::set<std::string>& coveredCauses();

}  // namespace anyfire::test
