// One test body for every backend:
//
//     BACKEND_SUITE(Sums);
//     TEST_P(Sums, AlongEachDim) { ... }
#pragma once

#include <arrayfire.h>
#include <gtest/gtest.h>

#include <string>

namespace anyfire::test {

/// Activates its backend, or skips with the reason unless that backend isRequired.
class EveryBackend : public testing::TestWithParam<af_backend> {
  protected:
    void SetUp() override;
};

std::string backendName(const testing::TestParamInfo<af_backend>& info);

/// The code of the af::exception that `body` throws; AF_SUCCESS if it throws none.
template <class Body>
af_err errorOf(Body&& body) {
    try {
        body();
    } catch (af::exception& error) {
        return error.err();
    }
    return AF_SUCCESS;
}

inline size_t buffersInUse() {
    size_t buffers = 0;
    af::deviceMemInfo(nullptr, nullptr, nullptr, &buffers);
    return buffers;
}

}  // namespace anyfire::test

/// For a fixture of one's own that derives from EveryBackend.
#define ON_EVERY_BACKEND(Suite)                                                                   \
    INSTANTIATE_TEST_SUITE_P(, Suite,                                                             \
                             testing::Values(AF_BACKEND_CPU, AF_BACKEND_OPENCL, AF_BACKEND_CUDA), \
                             anyfire::test::backendName)

#define BACKEND_SUITE(Suite)                             \
    class Suite : public anyfire::test::EveryBackend {}; \
    ON_EVERY_BACKEND(Suite)
