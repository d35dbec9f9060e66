// f(lazy) = f(view) = f(dense) = a host reference, over random expressions.
#include <cstdlib>

#include "tests/engine/expressions.hpp"
#include "tests/support/backends.hpp"

namespace anyfire::test {
namespace {

BACKEND_SUITE(Laziness);

/// Each draw compiles kernels on a GPU backend, so those get fewer. ANYFIRE_TEST_EFFORT multiplies
/// the number of draws.
unsigned drawCount(af_backend backend, unsigned onCpu, unsigned elsewhere) {
    const char* effort = std::getenv("ANYFIRE_TEST_EFFORT");
    return (backend == AF_BACKEND_CPU ? onCpu : elsewhere) * (effort ? std::atoi(effort) : 1);
}

void check(unsigned seed, dim_t size, int operations) {
    std::vector<Expression> expressions = ExpressionSource(seed, size).draw(operations);
    for (int form = 0; form < formCount; ++form) {
        if (seed % 2 == 0) {
            std::vector<af::array*> together;
            for (Expression& expression : expressions) {
                together.push_back(&expression.forms[form]);
            }
            af::eval(static_cast<int>(together.size()), together.data());
        }
        for (const Expression& expression : expressions) {
            ASSERT_EQ(expression.forms[form].type(), expression.type);
            ASSERT_TRUE(matches(expression.forms[form], expression.expected))
                << "seed " << seed << ", form " << form << ": " << expression.text.substr(0, 2000);
        }
    }
}

TEST_P(Laziness, CannotBeSeenInSmallArrays) {
    for (unsigned seed = 1; seed <= drawCount(GetParam(), 600, 6); ++seed) {
        ASSERT_NO_FATAL_FAILURE(check(seed, 200, 4 + static_cast<int>(seed % 12)));
    }
}

TEST_P(Laziness, CannotBeSeenInLargeArrays) {
    for (unsigned seed = 1; seed <= drawCount(GetParam(), 15, 1); ++seed) {
        ASSERT_NO_FATAL_FAILURE(check(seed, 150'000, 7));
    }
}

}  // namespace
}  // namespace anyfire::test
