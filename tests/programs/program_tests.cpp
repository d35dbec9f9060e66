// Each case on the plugin, against the reference.
#include <gtest/gtest.h>

#include <cmath>

#include "system/text.hpp"
#include "tests/programs/device.hpp"
#include "tests/programs/operations.hpp"
#include "tests/programs/reference.hpp"
#include "tests/programs/suites.hpp"

namespace anyfire::programs {
namespace {

bool agrees(afp_type type, Element got, Element wanted, const Tolerance& tolerance) {
    if (got == wanted || !isFloat(type)) {
        return got == wanted;
    }
    const long double actual = numberOf(type, got);
    const long double expected = numberOf(type, wanted);
    if (std::isnan(actual) || std::isnan(expected)) {
        return std::isnan(actual) && std::isnan(expected);
    }
    if (tolerance.ulps == 0 || std::isinf(expected)) {
        return tolerance.zerosAreEqual && actual == expected;
    }
    const int exponent = std::max(std::ilogb(expected), type == AFP_F32 ? -126 : -1022);
    const long double ulp = std::ldexp(1.0L, exponent - (type == AFP_F32 ? 23 : 52));
    return std::fabs(actual - expected) <= tolerance.ulps * ulp + tolerance.absolute;
}

/// The first buffers' elements at an index: the operands, in an elementwise case.
std::string inputsAt(const Case& test, int64_t index) {
    std::string inputs;
    const afp_program program = test.program();
    for (int id = 0; id < program.value_count && program.axis_count == 1; ++id) {
        if (program.values[id].kind == AFP_LOAD) {
            const Buffer& buffer = test.buffers()[program.accesses[program.values[id].slot].buffer];
            if (index >= 0 && index + buffer.margin < buffer.size()) {
                inputs += text("; input {}", describe(buffer.type, buffer.get(index)));
            }
        }
    }
    return inputs;
}

/// Margins and inputs are compared too, so that stray writes show.
void expectSame(const Case& test, size_t number, const Buffer& got, const Buffer& wanted) {
    constexpr int shown = 3;
    int64_t wrong = 0;
    std::string examples;
    for (int64_t index = -wanted.margin; index < wanted.size() - wanted.margin; ++index) {
        if (!agrees(wanted.type, got.get(index), wanted.get(index), wanted.tolerance) &&
            wrong++ < shown) {
            examples += text("\n  [{}] is {}, not {}{}", index, describe(got.type, got.get(index)),
                             describe(got.type, wanted.get(index)), inputsAt(test, index));
        }
    }
    if (wrong > 0) {
        ADD_FAILURE() << text("{} wrong in {} buffer {} {}, over {}:{}", wrong, nameOf(got.type),
                              number, wanted.label, shapeName(test.extents()), examples);
    }
}

/// A compaction may leave anything in its buffer's spare room.
void ignoreSpareRoom(const Case& test, std::vector<Buffer>& got,
                     const std::vector<Buffer>& wanted) {
    const afp_program program = test.program();
    if (const afp_sink& sink = program.sinks[0]; sink.kind == AFP_COMPACT) {
        const int target = program.accesses[sink.access].buffer;
        const Element count = wanted[program.accesses[sink.count_access].buffer].get(0);
        for (auto index = static_cast<int64_t>(count.bits); index < test.points(); ++index) {
            got[target].set(index, wanted[target].get(index));
        }
    }
}

void checkCase(const Case& test) {
    const afp_program program = test.program();
    if (program.features != 0 &&
        (plugin().accepts == nullptr || plugin().accepts(device(), &program) == 0)) {
        GTEST_SKIP() << "the plugin declines this program, as it may";
    }
    std::vector<Buffer> got = run(test);
    const std::vector<Buffer> wanted = interpret(test);
    ignoreSpareRoom(test, got, wanted);
    for (size_t index = 0; index < wanted.size(); ++index) {
        if (got[index].bytes != wanted[index].bytes) {
            expectSame(test, index, got[index], wanted[index]);
        }
    }
}

// The known answers that Philox's authors publish with Random123.
TEST(Reference, PhiloxGivesThePublishedAnswers) {
    using Words = std::array<uint32_t, 4>;
    EXPECT_EQ(philox({0, 0, 0, 0}, 0), (Words{0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8}));
    EXPECT_EQ(philox({0x243F6A88, 0x85A308D3, 0x13198A2E, 0x03707344}, 0x299F31D0A4093822),
              (Words{0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1}));
}

}  // namespace

void addProgramTests() {
    // The CPU plugin compiles nothing, so it can afford many more.
    constexpr int generatedForCpu = 210;
    for (const NamedCase& named : isCpuPlugin() ? allCases(generatedForCpu) : allCases()) {
        addTest("Programs", named.name, [make = named.make] { checkCase(make()); });
    }
}

}  // namespace anyfire::programs
