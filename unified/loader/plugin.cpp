#include "loader/plugin.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <boost/dll/shared_library.hpp>
#include <cstring>

#include "loader/findings.hpp"
#include "loader/install.hpp"
#include "system/text.hpp"
#include "system/trace.hpp"

namespace anyfire::loader {
namespace {

using Kind = Record::Kind;

constexpr size_t requiredBytes = offsetof(afp_plugin, accepts);

std::optional<std::string> checkTable(const afp_plugin* table) {
    if (!table) {
        return "it gives no table";
    }
    if (table->abi_version != AFP_ABI_VERSION) {
        return text("it speaks plugin ABI {}, and this library speaks {}", table->abi_version,
                    AFP_ABI_VERSION);
    }
    if (table->size < requiredBytes) {
        return text("its table has {} bytes, and the required slots take {}", table->size,
                    requiredBytes);
    }
    const bool complete = table->name && table->last_error && table->open && table->open_device &&
                          table->allocate && table->release && table->copy_to_device &&
                          table->copy_to_host && table->copy_on_device && table->synchronize &&
                          table->prepare && table->launch && table->discard;
    return complete ? std::nullopt
                    : std::optional<std::string>("a required slot of its table is null");
}

}  // namespace

Finding abiMismatch(const std::string& path, const std::string& detail) {
    return {.cause = "plugin-abi-mismatch",
            .summary = text("{} is not a plugin for this release of AnyFire", path),
            .evidence = {detail, text("the front library is {}", frontLibraryPath())},
            .fixes = {"Use the front library and the plugin from one release"}};
}

std::optional<afp_plugin> loadPlugin(const std::string& path, const RecordSink& sink) {
    namespace dll = boost::dll;
    trace(Topic::Load, "loading {}", path);
    // Drivers leave threads and exit handlers behind, so a plugin is never unloaded.
    const auto mode = static_cast<dll::load_mode::type>(dll::load_mode::rtld_now |
                                                        dll::load_mode::rtld_local | RTLD_NODELETE);
    dll::fs::error_code error;
    const dll::shared_library library(path, error, mode);
    if (error) {
        const char* words = dlerror();
        sink({Kind::LoadError, {words ? words : error.message()}});
        return std::nullopt;
    }
    const afp_plugin* table =
        library.has(AFP_ENTRY_NAME) ? library.get<const afp_plugin*()>(AFP_ENTRY_NAME)() : nullptr;
    if (const auto problem = checkTable(table)) {
        sink(recordOf(Kind::Blocker, abiMismatch(path, *problem)));
        return std::nullopt;
    }
    afp_plugin copy{};
    std::memcpy(&copy, table, std::min<size_t>(table->size, sizeof copy));
    copy.size = sizeof copy;
    return copy;
}

void survey(const afp_plugin& plugin, const RecordSink& sink) {
    // Contact says the rest again, and knows more.
    const RecordSink filter = [&](const Record& record) {
        if (record.kind == Kind::Driver || record.kind == Kind::File ||
            record.kind == Kind::Variable || record.kind == Kind::Hardware) {
            sink(record);
        }
    };
    const afp_open_request request{sizeof request, AFP_OPEN_SURVEY};
    const afp_report report = callbacksFor(filter);
    plugin.open(&request, &report);
    sink({Kind::Surveyed});
}

bool contact(const afp_plugin& plugin, afp_open_depth depth, const Strings& avoided,
             const RecordSink& sink) {
    std::vector<const char*> paths;
    for (const std::string& path : avoided) {
        paths.push_back(path.c_str());
    }
    const afp_open_request request{sizeof request, depth, paths.data(),
                                   static_cast<uint32_t>(paths.size())};
    return explained(plugin, sink, [&](const afp_report& report) {
        return plugin.open(&request, &report) == AFP_OK;
    });
}

bool explained(const afp_plugin& plugin, const RecordSink& sink, const ReportingCall& call) {
    bool blocked = false;
    const RecordSink watcher = [&](const Record& record) {
        blocked |= record.kind == Kind::Blocker;
        if (record.kind == Kind::Step) {
            trace(Topic::Load, "{}: {}", plugin.name, record.fields.front());
        }
        sink(record);
    };
    const bool succeeded = call(callbacksFor(watcher));
    if (!succeeded && !blocked) {
        const std::string words = detail::fromC(plugin.last_error());
        const std::string summary = "the plugin failed: " + system::split(words, "\n").front();
        sink(recordOf(Kind::Blocker, unknownFailure(summary, {words})));
    }
    return succeeded;
}

}  // namespace anyfire::loader
