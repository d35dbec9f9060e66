// Runs a helper program without trusting it to end.
#pragma once

#include <chrono>
#include <string>
#include <vector>

#include "system/strings.hpp"

namespace anyfire::system {

/// A third pipe from the helper, which the libraries that it loads do not print to.
constexpr int reportDescriptor = 3;

struct Command {
    Strings arguments;  ///< the first is the program's path
    Strings variables;  ///< "NAME=value", over this process's environment
    std::chrono::milliseconds deadline;
    Strings unset;  ///< names of variables that it must not inherit
};

struct Outcome {
    enum class End {
        NotStarted,  ///< `code` is the errno
        Exited,
        Signalled,
        TimedOut,
        Vanished,  ///< the host program ignores SIGCHLD, or reaps children itself
    };

    End end = End::NotStarted;
    int code = 0;
    std::string output;
    std::string errors;  ///< its end, if there was too much to keep
    std::string report;

    bool succeeded() const { return code == 0 && (end == End::Exited || end == End::Vanished); }
    /// Such as "was killed by SIGSEGV (Segmentation fault)".
    std::string describeEnd() const;
};

/// Returns about a second after the deadline at the latest, even if the helper cannot be killed.
/// A set-id program passes on none of its environment.
Outcome run(const Command& command);

/// The first program of this name in an absolute folder of PATH; empty if there is none.
std::string findProgram(const std::string& name);

}  // namespace anyfire::system
