#include "loader/fork.hpp"

#include <unistd.h>

#include "system/text.hpp"

namespace anyfire::loader {
namespace {

constexpr const char* advice =
    "Fork before the first use of the backend, or start workers afresh "
    "(in Python: multiprocessing.set_start_method('spawn'))";

template <class... Arguments>
afp_result refuse(Arguments...) {
    return AFP_UNAVAILABLE;
}

template <class Result, class... Arguments>
Result ignore(Arguments...) {
    return Result();
}

}  // namespace

Finding explainFork(const std::string& backend) {
    return {.cause = "forked-after-init",
            .summary = text("this process was forked after the {} driver had started", backend),
            .evidence = {text("this is process {}; the driver was started before it was forked",
                              getpid())},
            .fixes = {advice, "Or use the cpu backend in the child"}};
}

void refuseAfterFork(afp_plugin& table) {
    table = {.size = table.size,
             .abi_version = table.abi_version,
             .name = table.name,
             .last_error =
                 [] {
                     return "forked-after-init: this process was forked after the driver had "
                            "started. Fork before first use, or start workers with spawn";
                 },
             .open = refuse,
             .open_device = refuse,
             .allocate = refuse,
             .release = ignore,
             .copy_to_device = refuse,
             .copy_to_host = refuse,
             .copy_on_device = refuse,
             .synchronize = refuse,
             .prepare = refuse,
             .launch = refuse,
             .discard = ignore,
             .signal = refuse,
             .queue_wait = refuse,
             .host_wait = refuse,
             .release_event = ignore,
             .allocate_pinned = refuse,
             .release_pinned = ignore,
             .native_handle = refuse,
             .launch_source = refuse};
}

}  // namespace anyfire::loader
