// The helper that makes first contact with a driver, and reports down a pipe as it goes. Only the
// loader starts it:
//     probe PLUGIN contact|thorough DEVICE|none [AVOIDED_DRIVER...]
//     probe --cuda-version DRIVER
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <execinfo.h>
#include <csignal>
#include <cstdio>
#include <cstring>

#include "loader/plugin.hpp"
#include "loader/probe.hpp"
#include "system/files.hpp"
#include "system/process.hpp"
#include "trial.hpp"

namespace anyfire::probe {
namespace {

using loader::Record;

bool examine(const system::Strings& arguments, const loader::RecordSink& sink,
             const loader::Report& soFar) {
    sink({Record::Kind::Step, {"loading " + arguments[0]}});
    const std::optional<afp_plugin> plugin = loader::loadPlugin(arguments[0], sink);
    if (!plugin) {
        return false;
    }
    sink({Record::Kind::Step, {"looking for drivers"}});
    loader::survey(*plugin, sink);

    const afp_open_depth depth = arguments[1] == "thorough" ? AFP_OPEN_THOROUGH : AFP_OPEN_CONTACT;
    if (!loader::contact(*plugin, depth, {arguments.begin() + 3, arguments.end()}, sink)) {
        return false;
    }
    const std::optional<int64_t> wanted = system::parseInteger(arguments[2]);
    if (!wanted) {
        return true;
    }
    const int64_t device =
        *wanted == loader::anyDevice ? loader::defaultDevice(soFar.devices) : *wanted;
    // The front has the words for a device that does not exist.
    return device >= std::ssize(soFar.devices) ||
           tryDevice(*plugin, static_cast<int>(device), soFar.devices[device].name, sink);
}

/// As cuDriverGetVersion gives it, which needs no cuInit; 0 if the driver does not tell.
int cudaVersionOf(const std::string& driver) {
    void* library = dlopen(driver.c_str(), RTLD_LAZY);
    void* function = library ? dlsym(library, "cuDriverGetVersion") : nullptr;
    int version = 0;
    return function && reinterpret_cast<int (*)(int*)>(function)(&version) == 0 ? version : 0;
}

/// Reports the libraries on the stack. The heap may be broken, so it encodes the records itself.
void onCrash(int signal) {
    constexpr char head[] = {static_cast<char>(Record::Kind::Frame), '1', '\0'};
    void* frames[128];
    const int count = backtrace(frames, std::size(frames));
    for (int i = 0; i < count; ++i) {
        Dl_info place{};
        if (dladdr(frames[i], &place) != 0 && place.dli_fname != nullptr) {
            system::writeAll(system::reportDescriptor, {head, sizeof head});
            system::writeAll(system::reportDescriptor,
                             {place.dli_fname, std::strlen(place.dli_fname) + 1});
        }
    }
    // A crash reporter, such as apport, gets its core whatever RLIMIT_CORE says.
    prctl(PR_SET_DUMPABLE, 0);
    std::raise(signal);
}

void watchForCrashes() {
    void* frame = nullptr;
    backtrace(&frame, 1);  // Its first call allocates.
    struct sigaction action {};
    action.sa_handler = onCrash;
    action.sa_flags = SA_RESETHAND | SA_NODEFER;
    for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT}) {
        sigaction(signal, &action, nullptr);
    }
}

[[noreturn]] void serve(const system::Strings& arguments) {
    // A crash here is an answer, and no reason to fill the disk with a core file.
    const rlimit noCore{0, 0};
    setrlimit(RLIMIT_CORE, &noCore);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::setvbuf(stdout, nullptr, _IONBF, 0);

    if (arguments[0] == "--cuda-version") {
        system::writeAll(system::reportDescriptor, std::to_string(cudaVersionOf(arguments[1])));
        _exit(0);
    }
    loader::Report report;
    const loader::RecordSink sink = [&](const Record& record) {
        report.add(record);
        system::writeAll(system::reportDescriptor, loader::encode(record));
    };
    watchForCrashes();
    sink({Record::Kind::Started});
    sink(loader::finishedRecord(examine(arguments, sink, report)));
    _exit(0);  // Drivers' exit handlers are slow, and can only go wrong.
}

}  // namespace
}  // namespace anyfire::probe

int main(int argc, char** argv) {
    const int least = argc > 1 && std::string_view(argv[1]) == "--cuda-version" ? 3 : 4;
    if (argc < least || fcntl(anyfire::system::reportDescriptor, F_SETFD, FD_CLOEXEC) != 0) {
        std::fputs("This is a helper of the AnyFire library. Try: anyfire doctor\n", stderr);
        return 2;
    }
    anyfire::probe::serve({argv + 1, argv + argc});
}
