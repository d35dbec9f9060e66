#include "gpu/engine.hpp"

#include "gpu/prepared.hpp"
#include "gpu/sort/sort.hpp"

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

std::shared_ptr<Kernel> Engine::kernel(const std::string& source, const char* entry) {
    return context_->kernels().get(digestOf(source + '\0' + entry), entry, [&] { return source; });
}

void launch(afp_prepared& prepared, const afp_arguments& arguments) {
    reinterpret_cast<Prepared&>(prepared).launch(arguments);
}

void discard(afp_prepared* prepared) noexcept { delete reinterpret_cast<Prepared*>(prepared); }

}  // namespace anyfire::gpu
