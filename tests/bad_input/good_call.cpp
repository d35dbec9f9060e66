#include "good_call.hpp"

#include <af/event.h>
#include <af/memory.h>
#include <anyfire/exchange.h>
#include <anyfire/selection.h>
#include <anyfire/status.h>
#include <dlpack/dlpack.h>
#include <fnmatch.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <sstream>

namespace anyfire::test {
namespace {

constexpr dim_t side = 4;

// Where a call may put a handle or a pointer.
constexpr const char* outputTypes =
    "*[*][*] af_array[*] af_event[*] af_memory_manager[*] af_random_engine[*]";

af_err allocate(af_memory_manager manager, void** pointer, int, unsigned, dim_t* dims,
                unsigned elementSize) {
    return af_memory_manager_native_alloc(manager, pointer, dims[0] * elementSize);
}

af_err release(af_memory_manager manager, void* pointer, int) {
    return af_memory_manager_native_free(manager, pointer);
}

af_err keepState(af_array* next, const af_array* states, const af_array*, void*) {
    return af_retain_array(next, states[0]);
}

void deleteTensor(void* tensor) {
    auto* managed = static_cast<DLManagedTensor*>(tensor);
    managed->deleter(managed);
}

}  // namespace

bool matchesAny(const std::string& text, const std::string& patterns) {
    std::istringstream words(patterns);
    for (std::string pattern; words >> pattern;) {
        if (fnmatch(pattern.c_str(), text.c_str(), 0) == 0) {
            return true;
        }
    }
    return false;
}

GoodCall::GoodCall(const EntryPoint& entry) : entry_(entry) {
    af_create_event(&event_);
    af_create_memory_manager(&manager_);
    af_memory_manager_set_alloc_fn(manager_, allocate);
    af_memory_manager_set_unlock_fn(manager_, release);
    af_create_random_engine(&engine_, AF_RANDOM_ENGINE_PHILOX, 1);
    for (const Parameter& parameter : entry.parameters) {
        arguments.push_back(argumentFor(parameter));
    }
}

GoodCall::~GoodCall() {
    // A locked array's memory would outlive it.
    for (const af::array& array : arrays_) {
        af_unlock_array(array.get());
    }
    // Whichever the call itself released are refused, harmlessly.
    af_delete_event(event_);
    af_release_memory_manager(manager_);
    af_release_random_engine(engine_);
    if (!file_.empty()) {
        unlink(file_.c_str());
    }
}

af_err GoodCall::run() {
    const af_err result = entry_.call(arguments);
    if (result != AF_SUCCESS) {
        return result;
    }
    for (size_t place = 0; place < arguments.size(); ++place) {
        const Parameter& parameter = entry_.parameters[place];
        if (matchesAny(parameter.type, outputTypes) && arguments[place] != 0) {
            takeOutput(parameter, *reinterpret_cast<void**>(arguments[place]));
        }
    }
    const bool wasOffered = std::ranges::count(arguments, address(offered_.get())) > 0;
    // An empty array takes no memory over.
    if (wasOffered && !(is("af_device_array") && arrays_.back().isempty())) {
        std::ignore = offered_.release();
    }
    return result;
}

void GoodCall::takeOutput(const Parameter& parameter, void* output) {
    if (parameter.type == "af_array*" && parameter.name != "arrays") {
        arrays_.emplace_back(output);
    } else if (parameter.type == "char**" || is("af_alloc_host")) {
        af_free_host(output);
    } else if (is("af_alloc_device*")) {
        af_free_device_v2(output);
    } else if (is("af_alloc_pinned")) {
        af_free_pinned(output);
    } else if (is("af_memory_manager_native_alloc")) {
        af_memory_manager_native_free(manager_, output);
    } else if (is("af_create_event")) {
        af_delete_event(output);
    } else if (is("af_create_indexers")) {
        af_release_indexers(static_cast<af_index_t*>(output));
    } else if (is("af_create_memory_manager")) {
        af_release_memory_manager(output);
    } else if (is("af_create_random_engine af_retain_random_engine")) {
        af_release_random_engine(output);
    } else if (is("anyfire_to_dlpack")) {
        deleteTensor(output);
    } else if (is("anyfire_get_selection")) {
        anyfire_release_selection(static_cast<anyfire_selection*>(output));
    } else if (is("anyfire_get_status")) {
        anyfire_release_status(static_cast<anyfire_status*>(output));
    }
}

bool GoodCall::is(const char* pattern) const { return matchesAny(entry_.name, pattern); }

af::array GoodCall::arrayFor(const std::string& name) const {
    // Positive definite, so that every factorisation takes it.
    const af::array matrix = af::identity(side, side) * 2;
    const af::array counting = af::range(af::dim4(side), 0, s32);
    if (name == "cond") {
        return matrix > 0;
    }
    if (is("af_sparse_*")) {
        return af::sparse(matrix);
    }
    if (is("af_bit*") || (is("af_scan_by_key") && name == "keys")) {
        return matrix.as(s32);
    }
    if (name == "lengths") {
        return af::constant(1, 1, side, u32);
    }
    if (name == "pivot") {
        return counting + 1;
    }
    if (matchesAny(name, "indices idx *_idx") ||
        (is("*_by_key*") && name == "keys" && !is("af_sort*"))) {
        return counting;
    }
    if (is("af_*fft[23]* af_*fft af_*fft_inplace af_fft_?2?")) {
        return af::constant(1, side, side, side, is("*_inplace af_ifft* *_c2r") ? c32 : f32);
    }
    if (is("af_wrap*") || name == "initial") {
        return af::constant(1, 1, 1);
    }
    if (name == "inputs") {
        return counting.as(f32);
    }
    if (is("af_dot* af_set_* af_iir af_fir af_cov* af_create_sparse_array") ||
        matchesAny(name, "*_filter")) {
        return counting.as(f32) + 1;
    }
    if (is("af_convolve2_*nn")) {
        // One element, padded by one on each side.
        const dim_t extent = matchesAny(name, "gradient output") ? 3 : 1;
        return af::constant(1, extent, extent);
    }
    return matrix;
}

Argument GoodCall::pointerFor(const Parameter& parameter) {
    if (parameter.name == "filename") {
        file_ = testing::TempDir() + "bad-input-" + std::to_string(getpid()) + ".af";
        af::saveArray("cpu", af::constant(1, 1), file_.c_str());
        return address(file_.c_str());
    }
    if (parameter.type == "const char*") {
        return address("cpu");
    }
    if (is("af_free_device* af_device_array") && parameter.type == "void*") {
        offered_ = {af::allocV2(side), [](void* memory) { af_free_device_v2(memory); }};
        return address(offered_.get());
    }
    if (is("af_free_pinned")) {
        offered_ = {af::pinned(1, f32), [](void* memory) { af_free_pinned(memory); }};
        return address(offered_.get());
    }

    if (parameter.name == "tensor") {
        DLManagedTensor* tensor = nullptr;
        anyfire_to_dlpack(&tensor, af::constant(1, side).get(), nullptr);
        offered_ = {tensor, deleteTensor};
        return address(tensor);
    }

    auto& block = blocks_.emplace_back();
    if (parameter.type == "const dim_t*") {
        block.fill(1);
        block[0] = is("af_moddims") ? side * side : 1;
    } else if (parameter.type.ends_with("af_seq*") || parameter.type.ends_with("af_index_t*")) {
        af_index_t index{};
        index.idx.seq = af_span;
        index.isSeq = true;
        std::memcpy(block.data(), &index, sizeof(index));
    } else if (matchesAny(parameter.name, "parts arrays initial inputs")) {
        block[0] = address(arrays_.emplace_back(arrayFor(parameter.name)).get());
    } else if (parameter.name == "length") {
        block[0] = sizeof block;
    } else if (parameter.type == "af_random_engine*") {
        block[0] = address(engine_);
    }
    return address(block.data());
}

Argument GoodCall::argumentFor(const Parameter& parameter) {
    const std::string& type = parameter.type;
    const std::string& name = parameter.name;
    if (parameter.isPointer()) {
        return pointerFor(parameter);
    }
    if (type == "af_array") {
        const bool isLinear = is("af_assign_*") && name == "rhs";
        return address(arrays_.emplace_back(isLinear ? af::constant(1, 1) : arrayFor(name)).get());
    }
    const std::pair<const char*, Argument> byType[] = {
        {"af_event", address(event_)},
        {"af_memory_manager", address(manager_)},
        {"af_random_engine", address(engine_)},
        {"af_memory_manager_*_fn", 0},
        {"anyfire_step", reinterpret_cast<Argument>(&keepState)},
        {"af_backend", AF_BACKEND_CPU},
        {"af_random_engine_type", AF_RANDOM_ENGINE_PHILOX},
        {"af_source", afHost},
        {"af_storage", is("af_sparse_convert_to") ? AF_STORAGE_CSR : AF_STORAGE_COO},
        {"af_dtype", is("af_constant_complex") ? c32 : f32},
        {"bool", 0}};
    for (const auto& [pattern, value] : byType) {
        if (matchesAny(type, pattern)) {
            return value;
        }
    }
    if (is("af_reorder")) {
        return static_cast<Argument>(std::string("xyzw").find(name));
    }
    if (is("af_create_sparse_array*") && parameter.isInteger) {
        return side;
    }
    if (name == "high") {
        return 2;
    }
    return parameter.isEnum || matchesAny(name, "dim dim0 device index offset p[xy]") ? 0 : 1;
}

}  // namespace anyfire::test
