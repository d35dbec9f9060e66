#include "tests/support/backends.hpp"

#include "tests/support/required_backends.hpp"

namespace anyfire::test {
namespace {

std::string nameOf(af_backend backend) {
    switch (backend) {
        case AF_BACKEND_CUDA: return "cuda";
        case AF_BACKEND_OPENCL: return "opencl";
        default: return "cpu";
    }
}

}  // namespace

void EveryBackend::SetUp() {
    try {
        af::setBackend(GetParam());
    } catch (const af::exception& error) {
        ASSERT_FALSE(isRequired(nameOf(GetParam()))) << error.what();
        GTEST_SKIP() << error.what();
    }
}

std::string backendName(const testing::TestParamInfo<af_backend>& info) {
    return nameOf(info.param);
}

}  // namespace anyfire::test
