// Each C entry point is called once with good arguments, and then with each one spoilt in turn. The
// checks are in the front library, so the CPU backend stands for all.
#include <af/event.h>
#include <af/memory.h>
#include <anyfire/kernel.h>
#include <gtest/gtest.h>

#include "good_call.hpp"
#include "tests/support/backends.hpp"

namespace anyfire::test {
namespace {

// The first take back plain memory, of which there is no record. The others change the whole
// process or start another. The last needs a GPU backend, and has a test of its own.
constexpr const char* unchecked =
    "af_free_host af_release_indexers af_memory_manager_native_free anyfire_release_* "
    "af_set_kernel_cache_directory anyfire_set_default_backend anyfire_push_backend "
    "anyfire_explain_library anyfire_inspect_machine anyfire_launch";

// "function:parameter" for each place where null means "none".
constexpr const char* optional =
    "*:imag af_release_*:* af_delete_event:* af_free_*:* af_device_mem_info:* "
    "af_print_mem_info:msg "
    "af_memory_manager_set_payload:payload af_meanvar:weights anyfire_recur:context "
    "af_sparse_get_info:[!i]* anyfire_to_dlpack:stream af_get_kernel_cache_directory:path";

constexpr const char* handleTypes = "af_array af_event af_memory_manager af_random_engine";

std::string takeMessage() {
    char* message = nullptr;
    af_get_last_error(&message, nullptr);
    std::string copy = message;
    af_free_host(message);
    return copy;
}

Argument releasedHandle(const std::string& type) {
    void* handle = nullptr;
    if (type == "af_array") {
        af_create_handle(&handle, 0, nullptr, f32);
        af_release_array(handle);
    } else if (type == "af_event") {
        af_create_event(&handle);
        af_delete_event(handle);
    } else if (type == "af_memory_manager") {
        af_create_memory_manager(&handle);
        af_release_memory_manager(handle);
    } else {
        af_create_random_engine(&handle, AF_RANDOM_ENGINE_PHILOX, 0);
        af_release_random_engine(handle);
    }
    return address(handle);
}

enum class Outcome { refused, either };

class BadInput : public testing::TestWithParam<const EntryPoint*> {
  protected:
    void SetUp() override {
        af::setBackend(AF_BACKEND_CPU);
        buffersBefore_ = buffersInUse();
    }

    void TearDown() override {
        af::setMemStepSize(1024);
        // The pool keeps every buffer reachable, so LeakSanitizer would not see these.
        EXPECT_EQ(buffersInUse(), buffersBefore_);
    }

    static void tryWith(size_t place, Argument value, Outcome outcome, const std::string& what) {
        const EntryPoint& entry = *GetParam();
        GoodCall call(entry);
        call.arguments[place] = value;
        const af_err result = call.run();
        const std::string message = takeMessage();
        SCOPED_TRACE(entry.parameters[place].name + " = " + what + ": " + message);
        EXPECT_TRUE(result != AF_SUCCESS || outcome == Outcome::either);
        EXPECT_LT(result, AF_ERR_INTERNAL);
        EXPECT_TRUE(result == AF_SUCCESS || message.starts_with(entry.name + ": "));
    }

    static void spoil(size_t place) {
        const Parameter& parameter = GetParam()->parameters[place];
        const bool isHandle = matchesAny(parameter.type, handleTypes);
        if (isHandle || parameter.isPointer()) {
            const bool isOptional = matchesAny(GetParam()->name + ":" + parameter.name, optional);
            tryWith(place, 0, isOptional ? Outcome::either : Outcome::refused, "null");
        }
        if (isHandle) {
            static const std::array<int64_t, 64> someoneElses{};
            tryWith(place, releasedHandle(parameter.type), Outcome::refused, "released");
            tryWith(place, address(&someoneElses), Outcome::refused, "foreign");
        }
        if (parameter.type == "const dim_t*") {
            for (const dim_t extent : {dim_t{-1}, dim_t{INT64_MAX}, dim_t{0}}) {
                const dim_t extents[] = {extent, extent, extent, extent};
                tryWith(place, address(extents), extent == 0 ? Outcome::either : Outcome::refused,
                        std::to_string(extent));
            }
        }
        if (parameter.isEnum) {
            for (const Argument value : {-7, 1 << 20}) {
                tryWith(place, value, Outcome::refused, std::to_string(value));
            }
        }
        if (parameter.isInteger) {
            spoilInteger(place, parameter);
        }
    }

    static void spoilInteger(size_t place, const Parameter& parameter) {
        const bool isBounded = matchesAny(parameter.name, "dim dim[01] *ndims *_dims device");
        const Outcome extreme = isBounded ? Outcome::refused : Outcome::either;
        tryWith(place, 0, Outcome::either, "0");
        if (GetParam()->name == "af_histogram") {
            return;  // Billions of bins are a fair wish, and would be granted.
        }
        tryWith(place, -2, extreme, "-2");
        // Nothing can tell that a list is shorter than its count says.
        if (!matchesAny(GetParam()->name, "af_join_many af_eval_multiple anyfire_recur")) {
            tryWith(place, parameter.largest, extreme, "the largest");
            tryWith(place, -parameter.largest - 1, extreme, "the smallest");
        }
    }

  private:
    size_t buffersBefore_ = 0;
};

std::vector<const EntryPoint*> checkedEntryPoints() {
    std::vector<const EntryPoint*> checked;
    for (const EntryPoint& entry : entryPoints()) {
        if (!entry.parameters.empty() && !matchesAny(entry.name, unchecked)) {
            checked.push_back(&entry);
        }
    }
    return checked;
}

TEST_P(BadInput, GetsAnErrorThatNamesTheFunction) {
    {
        GoodCall call(*GetParam());
        const af_err result = call.run();
        ASSERT_EQ(result, AF_SUCCESS) << "GoodCall needs to learn this one: " << takeMessage();
    }
    for (size_t place = 0; place < GetParam()->parameters.size(); ++place) {
        spoil(place);
    }
}

TEST(BadLaunch, IsRefusedBeforeAnyBackendSeesIt) {
    const anyfire_grid grid{{1, 1, 1}, {1, 1, 1}};
    const anyfire_argument argument{};
    EXPECT_EQ(anyfire_launch(nullptr, "entry", &grid, nullptr, 0, nullptr), AF_ERR_ARG);
    EXPECT_EQ(anyfire_launch("source", nullptr, &grid, nullptr, 0, nullptr), AF_ERR_ARG);
    EXPECT_EQ(anyfire_launch("source", "entry", nullptr, nullptr, 0, nullptr), AF_ERR_ARG);
    EXPECT_EQ(anyfire_launch("source", "entry", &grid, nullptr, 1, nullptr), AF_ERR_ARG);
    EXPECT_EQ(anyfire_launch("source", "entry", &grid, &argument, UINT32_MAX, nullptr), AF_ERR_ARG);
}

INSTANTIATE_TEST_SUITE_P(, BadInput, testing::ValuesIn(checkedEntryPoints()),
                         [](const auto& info) { return info.param->name; });

}  // namespace
}  // namespace anyfire::test
