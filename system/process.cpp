#include "system/process.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstring>

#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace anyfire::system {
namespace {

using Clock = std::chrono::steady_clock;

constexpr size_t maxStreamBytes = size_t{4} << 20;
constexpr size_t maxPipeBytes = size_t{1} << 20;  // 16 pages, of at most 64 KiB
constexpr size_t blockBytes = 4096;               // The caller may have a small stack.
// A process inside a stuck driver call outlives SIGKILL, and is then left behind.
constexpr std::chrono::seconds graceAfterKill{1};

struct Stream {
    int number;
    std::string* bytes;
    Descriptor reading;
    Descriptor writing;

    /// Both ends get numbers above the helper's own, even if this process has closed its stdout.
    bool open() {
        int ends[2];
        if (pipe2(ends, O_CLOEXEC) != 0) {
            return false;
        }
        const Descriptor readEnd(ends[0]);
        const Descriptor writeEnd(ends[1]);
        reading = Descriptor(fcntl(ends[0], F_DUPFD_CLOEXEC, reportDescriptor + 1));
        writing = Descriptor(fcntl(ends[1], F_DUPFD_CLOEXEC, reportDescriptor + 1));
        return reading && writing;
    }

    void readSome() {
        char block[blockBytes];
        const ssize_t count = TEMP_FAILURE_RETRY(read(reading.get(), block, sizeof block));
        if (count <= 0) {
            reading = Descriptor();
            return;
        }
        if (bytes->size() > maxStreamBytes && number == STDERR_FILENO) {
            bytes->erase(0, maxStreamBytes / 2);
        }
        if (bytes->size() <= maxStreamBytes) {
            bytes->append(block, count);
        }
    }
};

using Streams = std::array<Stream, 3>;

Strings environmentFor(const Command& command) {
    const auto nameIn = [](std::string_view entry) { return entry.substr(0, entry.find('=')); };
    Strings withheld = command.unset;
    for (const std::string& entry : command.variables) {
        withheld.emplace_back(nameIn(entry));
    }
    Strings environment = command.variables;
    for (char** entry = environ; !getauxval(AT_SECURE) && entry && *entry; ++entry) {
        if (std::find(withheld.begin(), withheld.end(), nameIn(*entry)) == withheld.end()) {
            environment.emplace_back(*entry);
        }
    }
    return environment;
}

std::vector<char*> pointersTo(const Strings& values) {
    std::vector<char*> pointers;
    for (const std::string& value : values) {
        pointers.push_back(const_cast<char*>(value.c_str()));
    }
    pointers.push_back(nullptr);
    return pointers;
}

/// Not sigfillset's: glibc 2.17 gives up on a child for which one signal cannot be reset.
sigset_t resettableSignals() {
    sigset_t signals;
    sigemptyset(&signals);
    for (int number = 1; number <= SIGRTMAX; ++number) {
        const bool isReserved = number > SIGSYS && number < SIGRTMIN;
        if (number != SIGKILL && number != SIGSTOP && !isReserved) {
            sigaddset(&signals, number);
        }
    }
    return signals;
}

/// Gives 0 or errno.
int spawn(const Command& command, const Streams& streams, pid_t& child) {
    const Strings variables = environmentFor(command);
    const std::vector<char*> arguments = pointersTo(command.arguments);
    const std::vector<char*> environment = pointersTo(variables);

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    for (const Stream& stream : streams) {
        posix_spawn_file_actions_adddup2(&actions, stream.writing.get(), stream.number);
    }
    // posix_spawn_file_actions_addclosefrom_np would need glibc 2.34.
    for (const std::string& name : listDirectory("/proc/self/fd")) {
        if (const int64_t number = parseInteger(name).value_or(0); number > reportDescriptor) {
            posix_spawn_file_actions_addclose(&actions, static_cast<int>(number));
        }
    }

    // In a group of its own, the helper misses the terminal's Ctrl-C, which would pass for a crash.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    signals = resettableSignals();
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(
        &attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);

    const int error = posix_spawn(&child, arguments[0], &actions, &attributes, arguments.data(),
                                  environment.data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/// Says whether any stream had something, or ended.
bool readAvailable(Streams& streams, int waitMilliseconds) {
    std::array<pollfd, 3> requests;
    for (size_t i = 0; i < streams.size(); ++i) {
        requests[i] = {streams[i].reading.get(), POLLIN, 0};
    }
    if (poll(requests.data(), requests.size(), waitMilliseconds) <= 0) {
        return false;
    }
    for (size_t i = 0; i < streams.size(); ++i) {
        if (requests[i].revents != 0) {
            streams[i].readSome();
        }
    }
    return true;
}

/// Takes what an ended helper left in its pipes, but not all that a daemon of its may go on
/// writing.
void drain(Streams& streams) {
    size_t bytes = 0;
    while (bytes < maxPipeBytes && readAvailable(streams, 0)) {
        bytes += blockBytes;
    }
}

/// The pipes' ends prove nothing: a daemon that the helper started may hold them open.
bool awaitEnd(pid_t child, Streams& streams, Clock::time_point deadline, Outcome& outcome) {
    for (;;) {
        // Read first: this process may be suspended for long, while the helper runs to its end.
        const bool isLate = Clock::now() >= deadline;
        readAvailable(streams, streams[0].reading ? 20 : 1);
        int status = 0;
        const pid_t ended = TEMP_FAILURE_RETRY(waitpid(child, &status, WNOHANG));
        if (ended < 0) {
            outcome.end = Outcome::End::Vanished;
        } else if (ended > 0) {
            outcome.end = WIFEXITED(status) ? Outcome::End::Exited : Outcome::End::Signalled;
            outcome.code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
        }
        if (ended != 0) {
            drain(streams);
            return true;
        }
        if (isLate) {
            return false;
        }
    }
}

/// For the signals that end helpers. sigabbrev_np would need glibc 2.32.
const char* signalName(int number) {
    switch (number) {
        case SIGABRT: return "SIGABRT";
        case SIGBUS: return "SIGBUS";
        case SIGFPE: return "SIGFPE";
        case SIGILL: return "SIGILL";
        case SIGKILL: return "SIGKILL";
        case SIGSEGV: return "SIGSEGV";
        case SIGSYS: return "SIGSYS";
        case SIGTERM: return "SIGTERM";
        case SIGTRAP: return "SIGTRAP";
        default: return nullptr;
    }
}

}  // namespace

std::string Outcome::describeEnd() const {
    switch (end) {
        case End::NotStarted: return text("could not be started ({})", errorText(code));
        case End::Exited: return text("exited with status {}", code);
        case End::Signalled:
            if (const char* name = signalName(code)) {
                return text("was killed by {} ({})", name, strsignal(code));
            }
            return text("was killed by signal {} ({})", code, strsignal(code));
        case End::TimedOut: return "did not answer in time";
        default: return "ended; how is unknown, because this program reaps or ignores its children";
    }
}

Outcome run(const Command& command) {
    Outcome outcome;
    Streams streams = {Stream{STDOUT_FILENO, &outcome.output},
                       Stream{STDERR_FILENO, &outcome.errors},
                       Stream{reportDescriptor, &outcome.report}};
    for (Stream& stream : streams) {
        if (!stream.open()) {
            outcome.code = errno;
            return outcome;
        }
    }
    pid_t child = 0;
    outcome.code = spawn(command, streams, child);
    if (outcome.code != 0) {
        return outcome;
    }
    for (Stream& stream : streams) {
        stream.writing = Descriptor();
    }
    if (!awaitEnd(child, streams, Clock::now() + command.deadline, outcome)) {
        kill(-child, SIGKILL);
        kill(child, SIGKILL);  // It may have left its group.
        awaitEnd(child, streams, Clock::now() + graceAfterKill, outcome);
        outcome.end = Outcome::End::TimedOut;
        outcome.code = 0;
    }
    return outcome;
}

std::string findProgram(const std::string& name) {
    for (const std::string& folder : split(rawVariable("PATH").value_or(""), ":")) {
        std::string path = joinPath(folder, name);
        if (folder.starts_with('/') && access(path.c_str(), X_OK) == 0 && !isDirectory(path)) {
            return path;
        }
    }
    return {};
}

}  // namespace anyfire::system
