// Stands in for a plugin that could not be built, so that its status can say why.
#include <anyfire/plugin.h>

#include "support/failure.hpp"
#include "support/report.hpp"

namespace {

using namespace anyfire::support;

afp_result open(const afp_open_request* request, const afp_report* report) {
    return guarded([&] {
        if (request->depth == AFP_OPEN_SURVEY) {
            return;
        }
        const Finding finding{.cause = "plugin-not-built",
                              .summary = "this copy of AnyFire was built without its " ABSENT_NAME
                                         " plugin: " ABSENT_REASON,
                              .evidence = {ABSENT_REASON},
                              .fixes = {ABSENT_FIX}};
        Report(report).finding(finding);
        throw Failure(AFP_UNAVAILABLE, inOneLine(finding));
    });
}

/// For the required slots that, with no device, are never reached.
template <class Result, class... Arguments>
Result refuse(Arguments...) {
    return static_cast<Result>(AFP_UNAVAILABLE);
}

}  // namespace

const afp_plugin* anyfire_plugin() {
    static const afp_plugin table{.size = sizeof(afp_plugin),
                                  .abi_version = AFP_ABI_VERSION,
                                  .name = ABSENT_NAME,
                                  .last_error = lastError,
                                  .open = open,
                                  .open_device = refuse,
                                  .allocate = refuse,
                                  .release = refuse,
                                  .copy_to_device = refuse,
                                  .copy_to_host = refuse,
                                  .copy_on_device = refuse,
                                  .synchronize = refuse,
                                  .prepare = refuse,
                                  .launch = refuse,
                                  .discard = refuse};
    return &table;
}
