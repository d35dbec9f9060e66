#include <anyfire/kernel.hpp>
#include <numeric>

#include "tests/support/backends.hpp"

namespace anyfire::test {
namespace {

BACKEND_SUITE(CustomKernels);

/// Lets one source serve both languages.
Kernel kernelOf(const std::string& source, const std::string& entry) {
    const std::string prelude = af::getActiveBackend() == AF_BACKEND_CUDA
                                    ? "#define KERNEL extern \"C\" __global__ void\n"
                                      "#define GLOBAL\n"
                                      "#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)\n"
                                    : "#define KERNEL __kernel void\n"
                                      "#define GLOBAL __global\n"
                                      "#define INDEX get_global_id(0)\n";
    return Kernel(prelude + source, entry);
}

const char* const axpySource = R"(
    KERNEL axpy(GLOBAL float* y, GLOBAL const float* x, float a, int n) {
        const int i = INDEX;
        if (i < n) y[i] += a * x[i];
    })";

af::array counting(int count) {
    std::vector<float> values(count);
    std::iota(values.begin(), values.end(), 0.0f);
    return af::array(count, values.data());
}

std::vector<float> valuesOf(const af::array& array) {
    std::vector<float> values(array.elements());
    array.host(values.data());
    return values;
}

template <class Body>
std::string wordsOf(Body&& body) {
    try {
        body();
    } catch (const af::exception& error) {
        return error.what();
    }
    return "no error";
}

#define SKIP_ON_CPU()                                    \
    if (GetParam() == AF_BACKEND_CPU) {                  \
        GTEST_SKIP() << "the CPU runs no kernel source"; \
    }

TEST_P(CustomKernels, RunOnLazyArraysAndViews) {
    SKIP_ON_CPU();
    const int count = 1000;
    const af::array source = counting(3 * count);
    af::array y = counting(count) + 1;
    const Kernel axpy = kernelOf(axpySource, "axpy");
    axpy(Grid::covering(count), writable(y), source(af::seq(count, 2 * count - 1)), 2.0f, count);
    axpy(Grid::covering(count), writable(y), source(af::seq(0, 3 * count - 1, 3)), 1.0f, count);

    std::vector<float> expected(count);
    for (int i = 0; i < count; ++i) {
        expected[i] = static_cast<float>(i + 1 + 2 * (count + i) + 3 * i);
    }
    EXPECT_EQ(valuesOf(y), expected);
}

TEST_P(CustomKernels, WriteOnlyToTheArrayThatWasNamed) {
    SKIP_ON_CPU();
    af::array y = counting(4);
    const af::array copy = y;
    const af::array lazy = y + 10;
    af::array part = copy(af::seq(2, 3));
    const Kernel axpy = kernelOf(axpySource, "axpy");
    axpy(Grid::covering(4), writable(y), y, 1.0f, 4);
    axpy(Grid::covering(2), writable(part), copy, 5.0f, 2);

    EXPECT_EQ(valuesOf(y), (std::vector<float>{0, 2, 4, 6}));
    EXPECT_EQ(valuesOf(part), (std::vector<float>{2, 8}));
    EXPECT_EQ(valuesOf(copy), (std::vector<float>{0, 1, 2, 3}));
    EXPECT_EQ(valuesOf(lazy), (std::vector<float>{10, 11, 12, 13}));
}

TEST_P(CustomKernels, TakeEmptyArrays) {
    SKIP_ON_CPU();
    af::array empty;
    const Kernel axpy = kernelOf(axpySource, "axpy");
    EXPECT_NO_THROW(axpy(Grid::covering(0), writable(empty), empty, 1.0f, 0));
    EXPECT_NO_THROW(axpy(Grid::covering(1), writable(empty), empty, 1.0f, 0));
}

TEST_P(CustomKernels, ErrorHoldsTheCompilersWholeLog) {
    SKIP_ON_CPU();
    std::string source = "KERNEL broken() {\n";
    for (int line = 0; line < 15; ++line) {
        source += "    undeclared_" + std::string(100, 'x') + std::to_string(line) + " = 1;\n";
    }
    const std::string words = wordsOf([&] { kernelOf(source + "}", "broken")(Grid::covering(1)); });
    EXPECT_GT(words.size(), 1024u);
    EXPECT_NE(words.find("x0"), std::string::npos) << words;
    EXPECT_NE(words.find("x14"), std::string::npos) << words;
}

TEST_P(CustomKernels, RefuseArgumentsThatDoNotFit) {
    SKIP_ON_CPU();
    af::array y = counting(4);
    const Grid grid = Grid::covering(4);
    const Kernel axpy = kernelOf(axpySource, "axpy");
    EXPECT_NE(wordsOf([&] { axpy(grid, writable(y), y); }).find("takes 4 arguments, but got 2"),
              std::string::npos);
    EXPECT_NE(wordsOf([&] { axpy(grid, writable(y), y, 1.0, 4); }).find("argument 2"),
              std::string::npos);
    EXPECT_NE(wordsOf([&] { kernelOf(axpySource, "absent")(grid); }).find("'absent'"),
              std::string::npos);
    EXPECT_EQ(errorOf([&] { axpy(Grid(1, 0), writable(y), y, 1.0f, 4); }), AF_ERR_ARG);
    EXPECT_EQ(errorOf([&] { axpy(Grid(1, 1 << 16), writable(y), y, 1.0f, 4); }), AF_ERR_RUNTIME);
    EXPECT_EQ(valuesOf(y), (std::vector<float>{0, 1, 2, 3}));
}

TEST_P(CustomKernels, RefuseBadInput) {
    const Grid grid = Grid::covering(1);
    EXPECT_EQ(anyfire_launch(nullptr, "k", &grid, nullptr, 0, nullptr), AF_ERR_ARG);
    EXPECT_EQ(anyfire_launch("", "k", nullptr, nullptr, 0, nullptr), AF_ERR_ARG);
    EXPECT_EQ(anyfire_launch("", "k", &grid, nullptr, 1, nullptr), AF_ERR_ARG);
    const anyfire_argument unknownKind{.kind = 7};
    EXPECT_EQ(anyfire_launch("", "k", &grid, &unknownKind, 1, nullptr),
              GetParam() == AF_BACKEND_CPU ? AF_ERR_NOT_SUPPORTED : AF_ERR_ARG);
}

}  // namespace
}  // namespace anyfire::test
