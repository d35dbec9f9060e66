#include "tests/support/backends.hpp"

#include <cstdlib>

namespace anyfire::test {
namespace {

std::string nameOf(af_backend backend) {
    switch (backend) {
        case AF_BACKEND_CUDA: return "cuda";
        case AF_BACKEND_OPENCL: return "opencl";
        default: return "cpu";
    }
}

bool isRequired(af_backend backend) {
    const char* required = std::getenv("ANYFIRE_TEST_REQUIRE");
    return std::string(required ? required : "cpu").find(nameOf(backend)) != std::string::npos;
}

}  // namespace

void EveryBackend::SetUp() {
    try {
        af::setBackend(GetParam());
    } catch (const af::exception& error) {
        ASSERT_FALSE(isRequired(GetParam())) << error.what();
        GTEST_SKIP() << error.what();
    }
}

std::string backendName(const testing::TestParamInfo<af_backend>& info) {
    return nameOf(info.param);
}

}  // namespace anyfire::test
