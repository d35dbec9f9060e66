// usage: startup_bench [backend]
// Times a new process, from its start to its first result.
#include <anyfire.h>
#include <arrayfire.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

namespace {

int reportFirstResult(const char* backend) {
    anyfire::setBackend(backend);
    const af::array x = af::range(1000);
    const bool right = af::sum<float>(2 * x + 1) == 1e6F;
    return right && write(STDOUT_FILENO, ".", 1) == 1 ? 0 : 1;
}

/// Negative if the child gave no result.
double millisecondsToFirstResult(std::string backend) {
    int ends[2];
    if (pipe(ends) != 0) {
        return -1;
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    std::string self = "/proc/self/exe";
    std::string role = "child";
    char* arguments[] = {self.data(), backend.data(), role.data(), nullptr};

    const auto start = std::chrono::steady_clock::now();
    pid_t child = 0;
    posix_spawn(&child, self.c_str(), &actions, nullptr, arguments, environ);
    close(ends[1]);
    char mark = 0;
    const bool answered = read(ends[0], &mark, 1) == 1;
    const std::chrono::duration<double, std::milli> taken =
        std::chrono::steady_clock::now() - start;

    wait(nullptr);
    close(ends[0]);
    posix_spawn_file_actions_destroy(&actions);
    return answered ? taken.count() : -1;
}

}  // namespace

int main(int argc, char** argv) {
    const char* backend = argc > 1 ? argv[1] : "cpu";
    if (argc > 2) {
        return reportFirstResult(backend);
    }
    std::vector<double> times(11);
    std::generate(times.begin(), times.end(), [&] { return millisecondsToFirstResult(backend); });
    const double first = times[0];
    std::sort(times.begin(), times.end());
    if (times[0] < 0) {
        std::fprintf(stderr, "%s gave no result\n", backend);
        return 1;
    }
    std::printf("%s: first run %.1f ms, median of %zu runs %.1f ms\n", backend, first, times.size(),
                times[times.size() / 2]);
}
