#include "cpu/math/openblas_memory.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <vector>

#include "cpu/machine.hpp"
#include "cpu/workers.hpp"
#include "support/failure.hpp"
#include "system/environment.hpp"
#include "system/files.hpp"
#include "system/text.hpp"

namespace anyfire::cpu {
namespace {

/// Its buffer on x86-64, which is among the largest, and a thread's usual stack.
constexpr size_t mebibytesEach = 128 + 8;
constexpr size_t bytesEach = mebibytesEach << 20;

bool hasRoomFor(size_t buffers) {
    void* const room = mmap(nullptr, buffers * bytesEach, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return room != MAP_FAILED && munmap(room, buffers * bytesEach) == 0;
}

[[noreturn]] void refuse(size_t buffers) {
    throw support::Failure(
        AFP_OUT_OF_MEMORY,
        text("OpenBLAS needs {} MiB more address space than this process can map. Raise ulimit -v "
             "and -d, set OPENBLAS_NUM_THREADS lower, or release arrays and call deviceGC",
             buffers * mebibytesEach));
}

rlim_t memoryLimit() {
    rlimit addressSpace{RLIM_INFINITY, RLIM_INFINITY};
    rlimit data = addressSpace;
    getrlimit(RLIMIT_AS, &addressSpace);
    getrlimit(RLIMIT_DATA, &data);
    return std::min(addressSpace.rlim_cur, data.rlim_cur);
}

/// With the caller. It starts them as it loads, before it can be told to use fewer.
int64_t threadsAtLoad() {
    constexpr int64_t mostInUsualBuilds = 128;
    const int64_t processors = std::min(processorsInAffinityMask(), mostInUsualBuilds);
    for (const char* name : {"OPENBLAS_NUM_THREADS", "GOTO_NUM_THREADS", "OMP_NUM_THREADS"}) {
        const int64_t asked =
            system::parseInteger(system::rawVariable(name).value_or("")).value_or(0);
        if (asked > 0) {
            return std::min(asked, processors);
        }
    }
    return processors;
}

bool isLoaded(const std::string& file) {
    void* const handle = dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    return handle != nullptr && dlclose(handle) == 0;
}

}  // namespace

void requireRoomToLoad(const std::string& file) {
    if (!system::contains(system::realPath(file), "openblas") || isLoaded(file)) {
        return;
    }
    // One more stands for the library's own code.
    if (const size_t buffers = threadsAtLoad() + 1; !hasRoomFor(buffers)) {
        refuse(buffers);
    }
}

std::optional<unsigned> reserveCallersBuffers(const support::Library& library, unsigned most) {
    const auto take = library.find<void* (*)(int)>("blas_memory_alloc");
    const auto giveBack = library.find<void (*)(void*)>("blas_memory_free");
    const rlim_t limit = memoryLimit();
    if (limit == RLIM_INFINITY || take == nullptr || giveBack == nullptr) {
        return {};
    }
    // Most of the limit is left for arrays.
    const rlim_t affordable = std::clamp<rlim_t>(limit / 16 / bytesEach, 1, most);
    const size_t wanted = std::min<size_t>(affordable, threadCount());

    std::vector<void*> buffers;
    while (buffers.size() < wanted && hasRoomFor(1)) {
        buffers.push_back(take(0));
    }
    if (buffers.empty()) {
        refuse(1);
    }
    // They stay mapped, for the next callers.
    std::for_each(buffers.begin(), buffers.end(), giveBack);
    return buffers.size();
}

}  // namespace anyfire::cpu
