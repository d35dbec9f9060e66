// usage: programs_tests [GoogleTest's options] [cpu|opencl|cuda|another plugin's name]
#include <gtest/gtest.h>

#include "tests/programs/device.hpp"
#include "tests/programs/suites.hpp"
#include "tests/support/required_backends.hpp"

namespace anyfire::programs {

void addTest(const char* suite, const std::string& name, const std::function<void()>& body) {
    struct Closure : testing::Test {
        explicit Closure(std::function<void()> body) : body(std::move(body)) {}
        void TestBody() override { body(); }
        std::function<void()> body;
    };
    testing::RegisterTest(suite, name.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                          [body]() -> testing::Test* { return new Closure(body); });
}

}  // namespace anyfire::programs

int main(int argc, char** argv) {
    using namespace anyfire::programs;
    testing::InitGoogleTest(&argc, argv);
    const std::string name = argc > 1 ? argv[1] : "cpu";
    if (const auto reason = openPlugin(name)) {
        constexpr int skipped = 77;
        std::printf("The %s plugin is unavailable: %s\n", name.c_str(), reason->c_str());
        return anyfire::test::isRequired(name) ? EXIT_FAILURE : skipped;
    }
    addProgramTests();
    addSortTests();
    if (isCpuPlugin()) {
        addCpuTests();
        addCpuLibraryTests();
    }
    return RUN_ALL_TESTS();
}
