#include "cpu/math/blas_runtime.hpp"

#include <algorithm>
#include <cerrno>
#include <climits>
#include <mutex>
#include <utility>

#include "cpu/math/openblas_memory.hpp"
#include "cpu/workers.hpp"
#include "support/library_calls.hpp"
#include "system/strings.hpp"
#include "system/text.hpp"

namespace anyfire::cpu {
namespace {

/// OpenBLAS has twice MAX_THREADS buffers, and at least 50; past those it warns, and then crashes.
/// Its own threads may hold half of them, and each call in progress holds one.
unsigned mostCallers(const support::Library& library) {
    const std::string config = openBlasConfig(library);
    if (config.empty()) {
        return SEM_VALUE_MAX;
    }
    constexpr unsigned inAnyBuild = 25;
    if (const auto reserved = reserveCallersBuffers(library, inAnyBuild)) {
        return *reserved;
    }
    constexpr std::string_view key = "MAX_THREADS=";
    int64_t callers = inAnyBuild;
    for (const std::string& word : system::splitList(config, " ")) {
        if (word.starts_with(key)) {
            callers = std::max(callers, system::parseInteger(word.substr(key.size())).value_or(0));
        }
    }
    return static_cast<unsigned>(callers);
}

/// One count serves BLAS and LAPACK, which are usually one library.
sem_t& placesIn(const support::Library& library) {
    static sem_t places;
    [[maybe_unused]] static const int started = sem_init(&places, 0, mostCallers(library));
    return places;
}

void limitThreads(const support::Library& library) {
    const std::pair<const char*, const char*> controls[] = {
        {"openblas_get_num_threads", "openblas_set_num_threads"},
        {"flexiblas_get_num_threads", "flexiblas_set_num_threads"},
        {"MKL_Get_Max_Threads", "MKL_Set_Num_Threads"}};
    const auto ours = static_cast<int>(threadCount());
    for (const auto& [getter, setter] : controls) {
        const auto get = library.find<int (*)()>(getter);
        const auto set = library.find<void (*)(int)>(setter);
        if (get != nullptr && set != nullptr && get() > ours) {
            set(ours);
        }
    }
}

}  // namespace

std::string openBlasConfig(const support::Library& library) {
    // It builds its answer in one static buffer.
    static std::mutex asking;
    const std::lock_guard lock(asking);
    const auto describe = library.find<const char* (*)()>("openblas_get_config");
    return describe != nullptr ? describe() : "";
}

void adoptBlas(const support::Library& library) {
    if (system::contains(openBlasConfig(library), "USE64BITINT")) {
        throw support::Failure(AFP_UNAVAILABLE,
                               text("{} is built for 64-bit integers, not 32-bit", library.path()));
    }
    support::holdBackForks();  // OpenBLAS stops its threads at a fork, even in mid-product
    limitThreads(library);
}

BlasCaller::BlasCaller(const support::Library& library) : places_(placesIn(library)) {
    while (sem_wait(&places_) != 0 && errno == EINTR) {
    }
}

BlasCaller::~BlasCaller() { sem_post(&places_); }

}  // namespace anyfire::cpu
