#include "trial.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "loader/findings.hpp"
#include "loader/plugin.hpp"
#include "system/text.hpp"

namespace anyfire::probe {
namespace {

using loader::Record;

constexpr int64_t length = 16;
using Values = std::array<float, length>;

// out = in + in
constexpr afp_value values[] = {
    {AFP_LOAD, AFP_F32, 0, 0, {AFP_NONE, AFP_NONE, AFP_NONE}, 1},
    {AFP_APPLY, AFP_F32, AFP_OP_add, AFP_NONE, {0, 0, AFP_NONE}, 1},
};
constexpr afp_access accesses[] = {{.buffer = 0, .stride = {1}}, {.buffer = 1, .stride = {1}}};
constexpr afp_sink store = {AFP_STORE, AFP_SUM, 1, 1, AFP_NONE, AFP_NONE, AFP_NONE};
constexpr afp_type bufferTypes[] = {AFP_F32, AFP_F32};
constexpr afp_program doubling = {.axis_count = 1,
                                  .extent = {length},
                                  .values = values,
                                  .accesses = accesses,
                                  .sinks = &store,
                                  .buffer_types = bufferTypes,
                                  .value_count = 2,
                                  .access_count = 2,
                                  .sink_count = 1,
                                  .buffer_count = 2};

struct Opened {
    const afp_plugin& plugin;
    afp_device* device = nullptr;
};

afp_host hostFor(Opened& opened) {
    return {.size = sizeof(afp_host),
            .context = &opened,
            .borrow =
                [](void* context, size_t bytes) {
                    const auto& owner = *static_cast<Opened*>(context);
                    afp_memory memory = nullptr;
                    owner.plugin.allocate(owner.device, bytes, &memory);
                    return memory;
                },
            .give_back = [](void*, afp_memory) {},
            // A kernel from the disk would prove nothing about the compiler.
            .kernel_cache_directory = [](void*) { return ""; }};
}

Finding explainCompileFailure(const std::string& name, const std::string& log) {
    // The first line is often no more than a code.
    const system::Strings lines = system::split(log, "\n");
    const auto error = std::find_if(lines.begin() + 1, lines.end(), [](const std::string& line) {
        return system::contains(line, "error");
    });
    return {.cause = "kernel-compile-failed",
            .summary = text("a trivial kernel could not be built for {}{}", name,
                            error == lines.end() ? "" : ": " + *error),
            .evidence = {log},
            .fixes = {"Read the compiler's log in the evidence; if it names no cause, reinstall "
                      "the compiler (NVRTC, or the OpenCL runtime)"}};
}

std::optional<Finding> runKernel(const afp_plugin& plugin, afp_device* device,
                                 const std::string& name, const loader::RecordSink& sink) {
    sink({Record::Kind::Step, {"preparing a kernel for " + name}});
    afp_prepared* kernel = nullptr;
    if (plugin.prepare(device, &doubling, &kernel) != AFP_OK) {
        return explainCompileFailure(name, detail::fromC(plugin.last_error()));
    }

    sink({Record::Kind::Step, {"building and running a kernel on " + name}});
    Values input;
    Values output{};
    std::iota(input.begin(), input.end(), 1.0f);
    afp_pointer buffers[2] = {};
    const afp_arguments arguments{buffers, nullptr};
    if (plugin.allocate(device, sizeof input, &buffers[0].memory) != AFP_OK ||
        plugin.allocate(device, sizeof output, &buffers[1].memory) != AFP_OK ||
        plugin.copy_to_device(device, buffers[0].memory, 0, input.data(), sizeof input) != AFP_OK ||
        plugin.launch(kernel, &arguments) != AFP_OK ||
        plugin.copy_to_host(device, output.data(), buffers[1].memory, 0, sizeof output) != AFP_OK) {
        const std::string words = detail::fromC(plugin.last_error());
        if (system::contains(words, "kernel-compile-failed")) {  // left until the first launch
            return explainCompileFailure(name, words);
        }
        return loader::unknownFailure(text("a trivial kernel could not run on {}: {}", name,
                                           system::split(words, "\n").front()),
                                      {words});
    }
    for (size_t i = 0; i < input.size(); ++i) {
        if (output[i] != input[i] + input[i]) {
            return loader::unknownFailure(text("a trivial kernel gave a wrong result on {}", name),
                                          {text("{0} + {0} came out as {1}", input[i], output[i])});
        }
    }
    return std::nullopt;
}

}  // namespace

bool tryDevice(const afp_plugin& plugin, int index, const std::string& name,
               const loader::RecordSink& sink) {
    sink({Record::Kind::Step, {"opening " + name}});
    Opened opened{plugin};
    const afp_host host = hostFor(opened);
    sink({Record::Kind::Trial, {std::to_string(index)}});
    const auto open = [&](const afp_report& report) {
        return plugin.open_device(index, &host, &report, &opened.device) == AFP_OK;
    };
    if (!loader::explained(plugin, sink, open)) {
        return false;
    }
    const std::optional<Finding> failure = runKernel(plugin, opened.device, name, sink);
    sink(failure ? loader::recordOf(Record::Kind::Blocker, *failure)
                 : Record{Record::Kind::Note, {text("a trial kernel ran on {}", name)}});
    return !failure;
}

}  // namespace anyfire::probe
