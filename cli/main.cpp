#include <af/util.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <stdexcept>

#include "bench.hpp"
#include "commands.hpp"

namespace {

using namespace anyfire::cli;

void addOutputFlags(CLI::App& command, Output& output) {
    command.add_flag("--json", output.json, "Print JSON");
    command.add_flag("-v,--verbose", output.verbose, "Also print every path that was tried");
}

CLI::App& addBench(CLI::App& app, BenchOptions& options) {
    CLI::App& bench = *app.add_subcommand(
        "bench", "Time the workloads on every usable device; exit 1 if their results differ");
    bench.add_option("workloads", options.workloads, "Only these workloads");
    bench.add_option("--device", options.devices, "Only these devices, such as cuda,opencl:1")
        ->delimiter(',')
        ->allow_extra_args(false);
    CLI::Option* sizes =
        bench.add_option("--sizes", options.sizes, "Arrays of 2^20, 2^24 or 2^26 elements")
            ->transform(CLI::IsMember({"small", "medium", "large"}, CLI::ignore_case));
    bench.add_flag("--quick", options.quick, "Small sizes and fewer rounds")->excludes(sizes);
    bench.add_flag("--json", options.json, "Print JSON");
    return bench;
}

int run(int argc, char** argv) {
    CLI::App app("Shows which AnyFire backends work on this machine, and why the others do not.",
                 "anyfire");
    app.set_version_flag("--version", af_get_revision());
    app.require_subcommand(0, 1);
    int exitCode = exitSuccess;
    Output output;

    CLI::App& info = *app.add_subcommand("info", "List the backends and their devices");
    addOutputFlags(info, output);
    info.callback([&] { exitCode = runInfo(output); });

    std::string backend;
    CLI::App& why =
        *app.add_subcommand("why", "Say why one backend is unavailable; exit 1 if it is");
    why.add_option("backend", backend,
                   "cuda, opencl, cpu, a plugin's name, or a device such as cuda:1")
        ->required();
    addOutputFlags(why, output);
    why.callback([&] { exitCode = runWhy(backend, output); });

    std::vector<std::string> required;
    std::string library;
    CLI::App& doctor = *app.add_subcommand("doctor", "Check the whole machine, or any one library");
    CLI::Option* require =
        doctor.add_option("--require", required, "Exit 1 unless these backends are available")
            ->delimiter(',')
            ->type_name("BACKEND");
    const CLI::Option* explain =
        doctor.add_option("--library", library, "Say why this shared library does not load")
            ->excludes(require)
            ->type_name("FILE");
    addOutputFlags(doctor, output);
    doctor.callback(
        [&] { exitCode = *explain ? runLibrary(library, output) : runDoctor(required, output); });

    BenchOptions benchOptions;
    addBench(app, benchOptions).callback([&] { exitCode = runBench(benchOptions); });

    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? exitSuccess : exitUsage;
    }
    if (app.get_subcommands().empty()) {
        std::fputs(app.help().c_str(), stderr);
        return exitUsage;
    }
    return exitCode;
}

}  // namespace

int main(int argc, char** argv) {
    try {
        const int exitCode = run(argc, argv);
        if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
            throw std::runtime_error("the output could not be written");
        }
        return exitCode;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "anyfire: %s\n", error.what());
        return exitUsage;
    }
}
