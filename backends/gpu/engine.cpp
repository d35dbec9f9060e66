#include "gpu/engine.hpp"

#include <algorithm>

#include "gpu/prepared.hpp"
#include "gpu/sort/sort.hpp"
#include "system/trace.hpp"

namespace anyfire::gpu {

Engine::Engine(Device& device) : context_(std::make_unique<Context>(device)) {}

Engine::~Engine() = default;

bool Engine::accepts(const afp_program& program) const {
    return isWorthRunning(program, context_->device().traits());
}

afp_prepared* Engine::prepare(const afp_program& program) {
    return reinterpret_cast<afp_prepared*>(new Prepared(*context_, program));
}

void Engine::sort(const afp_sort& request) { sortColumns(*context_, request); }

void Engine::launchSource(const afp_source_launch& request) {
    Grid grid;
    std::copy_n(request.groups, grid.groups.size(), grid.groups.begin());
    std::copy_n(request.group_size, grid.groupSize.size(), grid.groupSize.begin());
    const auto compiled = kernel(request.source, request.entry);
    trace(Topic::Launch, "{}: {} x {} x {} groups", request.entry, grid.groups[0], grid.groups[1],
          grid.groups[2]);
    compiled->launch(grid, {request.arguments, request.argument_count});
}

std::shared_ptr<Kernel> Engine::kernel(const std::string& source, const char* entry) {
    return context_->kernels().get(digestOf(source + '\0' + entry), entry, [&] { return source; });
}

void launch(afp_prepared& prepared, const afp_arguments& arguments) {
    reinterpret_cast<Prepared&>(prepared).launch(arguments);
}

void discard(afp_prepared* prepared) noexcept { delete reinterpret_cast<Prepared*>(prepared); }

}  // namespace anyfire::gpu
