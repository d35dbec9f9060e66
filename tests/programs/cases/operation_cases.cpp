// Every row of the op table, and every cast, on the values where they tend to go wrong.
#include <cfloat>
#include <cmath>

#include "system/text.hpp"
#include "tests/programs/cases/case.hpp"

namespace anyfire::programs {
namespace {

enum Domain { INTEGER, FLOAT, NUMBER, TRUTH, PAIR };

struct Row {
    afp_op op;
    const char* name;
    int arity;
    Domain domain;
    bool costly;
};

constexpr bool CHEAP = false;
constexpr bool COSTLY = true;
constexpr Row table[] = {
#define AFP_OP(name, arity, domain, result, cost, ...) {AFP_OP_##name, #name, arity, domain, cost},
#include <anyfire/ops.def>
#undef AFP_OP
};

const std::vector<afp_type> realTypes = {AFP_B8,  AFP_S8,  AFP_U8,  AFP_S16, AFP_U16, AFP_S32,
                                         AFP_U32, AFP_S64, AFP_U64, AFP_F16, AFP_F32, AFP_F64};

std::vector<Element> edgeValues(afp_type type) {
    std::vector<Element> edges;
    if (!isFloat(type)) {
        for (const int bit : {0, 1, 2, 3, 5, 6, 7, 8, 15, 16, 24, 31, 32, 53, 63}) {
            const uint64_t power = uint64_t{1} << bit;
            for (const uint64_t bits : {power - 1, power, power + 1, 0 - power}) {
                edges.push_back(wrap(type, bits));
            }
        }
        return edges;
    }
    const std::vector<double> sizes = {
        0,          0x1p-1074, DBL_MIN, 0x1p-149, FLT_MIN,    0x1p-25, 0x3p-25,  1e-5,
        0.49999997, 0.5,       0.875,   1,        1.5,        2,       2.5,      3,
        10.25,      35.1,      88.7,    89.3,     103.5,      255.9,   709.7,    710.4,
        2049,       65519,     65520,   1e7,      0x1p23 + 1, 0x1p31,  0x1p32,   0x1p52 + 1,
        0x1p63,     0x1p64,    1e30,    FLT_MAX,  1e200,      DBL_MAX, INFINITY, NAN};
    for (const double size : sizes) {
        edges.push_back(elementOf(type, size));
        edges.push_back(elementOf(type, std::isnan(size) ? size : -size));
    }
    return edges;
}

constexpr int64_t ordinaryValues = 3001;

int64_t pointsFor(afp_type type) {
    const auto edges = static_cast<int64_t>(edgeValues(type).size());
    return edges * edges + ordinaryValues;
}

/// Operands 0 and 1 go through every pair of edge values, and then through ordinary ones.
int loadOperand(Case& test, afp_type type, int operand) {
    const std::vector<Element> edges = edgeValues(type);
    const auto count = static_cast<int64_t>(edges.size());
    const uint64_t seed = 10 + static_cast<uint64_t>(operand);
    const std::vector<Filler> ordinary = {
        isFloat(type) ? reals(type, -1, 1, seed) : integers(type, -9, 70, seed),
        isFloat(type) ? reals(type, -30, 30, seed) : integers(type, -100000, 100000, seed),
        isFloat(type) ? reals(type, 0, 5, seed) : anyBits(type, seed)};
    return test.load(type, test.everywhere(), [=](int64_t index) {
        if (index >= count * count) {
            return ordinary[index % 3](index);
        }
        const int64_t picks[] = {index, index / count, index + 7 * (index / count)};
        return edges[picks[operand] % count];
    });
}

Tolerance toleranceOf(const Row& row, afp_type type) {
    switch (row.op) {
        case AFP_OP_min:
        case AFP_OP_max: return eitherZero;
        case AFP_OP_div:
        case AFP_OP_mod:
        case AFP_OP_remainder:
        case AFP_OP_sqrt: return {};
        // Its relative error has no bound near its zeros.
        case AFP_OP_lgamma: return {16, type == AFP_F32 ? 1e-5 : 1e-13};
        // The loosest bound in OpenCL's specification.
        default: return row.costly ? Tolerance{16} : Tolerance{};
    }
}

Case applyRows(afp_type type, const std::vector<Row>& rows) {
    Case test({pointsFor(type)});
    std::vector<int> operands;
    for (const Row& row : rows) {
        while (static_cast<int>(operands.size()) < row.arity) {
            operands.push_back(loadOperand(test, type, static_cast<int>(operands.size())));
        }
        const int result = test.apply(row.op, operands[0], row.arity > 1 ? operands[1] : AFP_NONE,
                                      row.arity > 2 ? operands[2] : AFP_NONE);
        test.store(result, test.everywhere(), toleranceOf(row, type), row.name);
    }
    return test;
}

bool takes(Domain domain, afp_type type) {
    if (type == AFP_B8 || domain == TRUTH || domain == PAIR) {
        return type == AFP_B8 && domain == TRUTH;
    }
    return domain == NUMBER || (domain == FLOAT) == isFloat(type);
}

void addTableCases(afp_type type, Cases& cases) {
    std::vector<std::vector<Row>> groups(1);
    for (const Row& row : table) {
        if (takes(row.domain, type)) {
            if (groups.back().size() == AFP_MAX_SINKS) {
                groups.emplace_back();
            }
            groups.back().push_back(row);
        }
    }
    for (const std::vector<Row>& rows : groups) {
        cases.push_back({text("{}_{}_to_{}", nameOf(type), rows.front().name, rows.back().name),
                         [=] { return applyRows(type, rows); }});
    }
}

Case castFrom(afp_type from) {
    Case test({pointsFor(from)});
    const int source = loadOperand(test, from, 0);
    const int single = from == AFP_F16 ? test.cast(AFP_F32, source) : source;
    for (const afp_type to : realTypes) {
        const bool direct = from == AFP_F16 ? to == AFP_F32 : to != AFP_F16 || isFloat(from);
        if (to != from && direct) {
            test.store(to == AFP_F32 && from == AFP_F16 ? single : test.cast(to, source),
                       test.everywhere(), {}, nameOf(to));
        }
    }
    return test;
}

Case everyHalf() {
    Case test({65536});
    const int bits = test.cast(AFP_U16, test.coordinate(AFP_S32, test.everywhere()));
    const int single = test.cast(AFP_F32, test.bitcast(AFP_F16, bits));
    test.store(single, test.everywhere());
    // Half a step further is a tie. A NaN stays one, whichever payload it was given.
    const int tie =
        test.apply(AFP_OP_bit_or, test.bitcast(AFP_U32, single), test.scalar(AFP_U32, 4096));
    test.store(test.cast(AFP_F16, test.bitcast(AFP_F32, tie)), test.everywhere());
    return test;
}

Case selectsAndPairs(int64_t points) {
    Case test({points});
    const afp_access all = test.everywhere();
    const int condition = test.load(AFP_B8, all, flags(2));
    for (const afp_type type : {AFP_U8, AFP_F16, AFP_S32, AFP_U64}) {
        const int no = test.scalarBits(type, anyBits(type)(-1));
        test.store(test.select(condition, test.load(type, all, anyBits(type)), no), all);
    }
    for (const afp_type type : {AFP_C32, AFP_C64}) {
        const int single = test.load(type, test.over({}), anyBits(type, 2));
        const int chosen = test.select(condition, test.load(type, all, anyBits(type)), single);
        const int imaginary = test.apply(AFP_OP_imag, chosen);
        test.store(chosen, all);
        test.store(imaginary, all);
        test.store(test.apply(AFP_OP_pair, imaginary, test.apply(AFP_OP_real, single)), all);
        test.store(test.apply(AFP_OP_real, chosen), all);
    }
    return test;
}

/// The functions that a backend is likeliest to write for itself, held to a tighter bound.
Case commonFunctions() {
    Case test({100003});
    const afp_access all = test.everywhere();
    const int positive =
        test.bitcast(AFP_F32, test.load(AFP_U32, all, integers(AFP_U32, 0, 0x7F800000)));
    const int modest = test.load(AFP_F32, all, reals(AFP_F32, -4.5, 4.5));
    const int wide = test.load(AFP_F32, all, reals(AFP_F32, -105, 90));
    test.store(test.apply(AFP_OP_exp, wide), all, {3}, "exp");
    test.store(test.apply(AFP_OP_log, positive), all, {3}, "log");
    test.store(test.apply(AFP_OP_log, test.apply(AFP_OP_abs, modest)), all, {3}, "log near 1");
    test.store(test.apply(AFP_OP_erf, modest), all, {4}, "erf");
    test.store(test.apply(AFP_OP_erf, positive), all, {4}, "erf of any size");
    test.store(test.apply(AFP_OP_tanh, modest), all, {5}, "tanh");
    return test;
}

Case randomBits(const std::vector<int64_t>& extents, const std::vector<int>& order,
                int64_t origin) {
    Case test(extents);
    afp_access numbers = test.over(order);
    numbers.origin = origin;
    const int key = test.scalarBits(AFP_U64, {0xFEDCBA9876543210});
    const int counter = test.scalarBits(AFP_U64, {0x1FFFFFF80});
    for (const afp_type type : {AFP_U8, AFP_U16, AFP_U32, AFP_U64}) {
        for (const afp_random_pick pick : {AFP_PICK_OWN, AFP_PICK_FIRST, AFP_PICK_SECOND}) {
            test.store(test.random(type, numbers, key, counter, pick), test.everywhere());
        }
    }
    return test;
}

}  // namespace

Cases operationCases() {
    Cases cases;
    for (const afp_type type : {AFP_B8, AFP_S32, AFP_U32, AFP_S64, AFP_U64, AFP_F32, AFP_F64}) {
        addTableCases(type, cases);
    }
    for (const afp_type type : realTypes) {
        cases.push_back({text("casts_from_{}", nameOf(type)), [=] { return castFrom(type); }});
    }
    for (const int64_t points : {1, 37, 2051}) {
        cases.push_back(
            {text("selects_and_pairs_{}", points), [=] { return selectsAndPairs(points); }});
    }
    cases.push_back({"every_half", everyHalf});
    cases.push_back({"common_functions", commonFunctions});
    cases.push_back({"random_dense", [] { return randomBits({12288}, {0}, 0); }});
    cases.push_back(
        {"random_offset", [] { return randomBits({5001}, {0}, (int64_t{1} << 33) + 77); }});
    cases.push_back({"random_transposed", [] { return randomBits({67, 71}, {1, 0}, 3); }});
    return cases;
}

}  // namespace anyfire::programs
