// Reductions, stages, scans and carried state, along rows of each length and direction.
#include <cmath>

#include "system/text.hpp"
#include "tests/programs/cases/case.hpp"

namespace anyfire::programs {
namespace {

struct Nest {
    std::vector<int64_t> extents;
    int rowBegin;
    int rowEnd;

    Case begin() const { return Case(extents, rowBegin, rowEnd); }
    std::string name() const {
        return text("{}_along_{}to{}", shapeName(extents), rowBegin, rowEnd);
    }
};

/// Few distinct values, so that extremes repeat; for floats, also NaN and infinities.
Filler withTies(afp_type type, int64_t distinct) {
    return [=, plain = integers(type, -distinct, distinct),
            pick = integers(AFP_U8, 0, 9, 5)](int64_t index) {
        const uint64_t roll = isFloat(type) ? pick(index).bits : 9;
        if (roll < 4) {
            return elementOf(type, NAN);
        }
        return roll < 6 && distinct == 1 ? elementOf(type, roll == 4 ? INFINITY : -INFINITY)
                                         : plain(index);
    };
}

Case reductions(const Nest& nest, afp_type type) {
    Case test = nest.begin();
    const afp_access all = test.everywhere();
    const afp_access once = test.oncePerRow();
    const int small = test.load(type, all, integers(type, -3, 3));
    const int sign = test.select(test.load(AFP_B8, all, flags(3)),
                                 test.scalar(type, isFloat(type) ? -1 : 3), test.scalar(type, 1));
    test.store(test.reduce(AFP_SUM, small), once, eitherZero, "sum");
    test.store(test.reduce(AFP_SUM, test.apply(AFP_OP_mul, small, sign)), once, eitherZero, "dot");
    test.store(test.reduce(AFP_PRODUCT, sign), once, {}, "product");
    const int tied = test.load(type, all, withTies(type, test.points() % 2 == 0 ? 1 : 300));
    for (const afp_combiner combiner : {AFP_MIN, AFP_MAX}) {
        const int extreme = test.reduce(combiner, tied);
        test.store(extreme, once, eitherZero, "ranked extreme");
        test.store(test.position(extreme), once, {}, "position");
        test.store(test.reduce(combiner, test.apply(AFP_OP_add, tied, small)), once, eitherZero,
                   "extreme");
    }
    test.store(sign, all, {}, "a store beside them");
    return test;
}

/// One running f32 total would be out by thousands of ulps.
Case accurateSum(const Nest& nest) {
    Case test = nest.begin();
    const int terms = test.load(AFP_F32, test.everywhere(), reals(AFP_F32, 0.1, 0.1001));
    test.store(test.reduce(AFP_SUM, terms), test.oncePerRow(), {32});
    return test;
}

Case softmax(const Nest& nest) {
    Case test = nest.begin();
    const int x = test.load(AFP_F32, test.everywhere(), reals(AFP_F32, -5, 5));
    const int e = test.apply(AFP_OP_exp, test.apply(AFP_OP_sub, x, test.reduce(AFP_MAX, x)));
    const int total = test.reduce(AFP_SUM, e);
    test.store(test.apply(AFP_OP_div, e, total), test.everywhere(), {64});
    test.store(test.apply(AFP_OP_sqrt, total), test.oncePerRow(), {64});
    return test;
}

Case nearestCentre() {
    Case test({1501, 64}, 1, 2);
    int distance = AFP_NONE;
    for (uint64_t dimension = 0; dimension < 16; ++dimension) {
        const int point = test.load(AFP_F32, test.over({0}), reals(AFP_F32, 0, 1, dimension));
        const int centre = test.load(AFP_F32, test.over({1}), reals(AFP_F32, 0, 1, dimension + 20));
        const int gap = test.apply(AFP_OP_sub, point, centre);
        distance = dimension == 0 ? test.apply(AFP_OP_mul, gap, gap)
                                  : test.apply(AFP_OP_fma, gap, gap, distance);
    }
    test.store(test.position(test.reduce(AFP_MIN, distance)), test.oncePerRow());
    return test;
}

Case scan(const Nest& nest, afp_type type, afp_sink_kind kind, afp_combiner combiner,
          int64_t segment) {
    Case test = nest.begin();
    const afp_access all = test.everywhere();
    const Filler odd = [=](int64_t index) { return wrap(type, anyBits(type)(index).bits | 1); };
    const Filler values = combiner == AFP_SUM       ? integers(type, -3, 4)
                          : combiner == AFP_PRODUCT ? odd
                                                    : withTies(type, 100000);
    const int value = test.load(type, all, values);
    test.scan(kind, combiner, value, all,
              segment > 0 ? test.load(AFP_B8, all, flags(segment, 2)) : AFP_NONE);
    return test;
}

/// Two states, one of which is the other's last value.
Case recurrence(const Nest& nest) {
    Case test = nest.begin();
    const afp_access all = test.everywhere();
    const int newer = test.carry(test.load(AFP_F32, test.oncePerRow(), reals(AFP_F32, 0, 1)));
    const int older = test.carry(test.scalar(AFP_F32, 2));
    const int mixed =
        test.apply(AFP_OP_mul, test.apply(AFP_OP_sub, newer, older), test.scalar(AFP_F32, 0.4));
    const int next =
        test.apply(AFP_OP_add, mixed, test.load(AFP_F32, all, reals(AFP_F32, -1, 1, 2)));
    test.setNext(newer, next);
    test.setNext(older, newer);
    test.store(next, all);
    test.store(older, all);
    return test;
}

void addReductions(Cases& cases) {
    const std::vector<std::pair<Nest, afp_type>> choices = {
        {{{1}, 0, 1}, AFP_F32},          {{{77}, 0, 1}, AFP_F32},
        {{{70001}, 0, 1}, AFP_F32},      {{{2, 4000}, 0, 1}, AFP_F32},
        {{{19, 1001}, 0, 1}, AFP_F64},   {{{1301, 67}, 0, 1}, AFP_S32},
        {{{12001, 3}, 0, 1}, AFP_U64},   {{{3, 12001}, 1, 2}, AFP_F64},
        {{{1000, 3}, 1, 2}, AFP_F64},    {{{257, 301}, 1, 2}, AFP_F32},
        {{{33, 1201}, 1, 2}, AFP_S64},   {{{5, 7, 501}, 1, 2}, AFP_U32},
        {{{7, 3001, 2}, 0, 2}, AFP_F32}, {{{40, 9, 11, 3}, 1, 3}, AFP_F32}};
    for (const auto& choice : choices) {
        cases.push_back({text("reduce_{}_{}", nameOf(choice.second), choice.first.name()),
                         [=] { return reductions(choice.first, choice.second); }});
    }
}

void addScans(Cases& cases) {
    struct Choice {
        Nest nest;
        afp_type type;
        afp_sink_kind kind;
        afp_combiner combiner;
        int64_t segment;
    };
    constexpr afp_sink_kind inclusive = AFP_SCAN_INCLUSIVE;
    constexpr afp_sink_kind exclusive = AFP_SCAN_EXCLUSIVE;
    const std::vector<Choice> choices = {{{{1}, 0, 1}, AFP_F32, inclusive, AFP_SUM, 0},
                                         {{{200001}, 0, 1}, AFP_F32, inclusive, AFP_SUM, 0},
                                         {{{150001}, 0, 1}, AFP_S32, exclusive, AFP_SUM, 40000},
                                         {{{50001, 3}, 0, 1}, AFP_F64, exclusive, AFP_MIN, 0},
                                         {{{1030, 40}, 0, 1}, AFP_F32, inclusive, AFP_MAX, 50},
                                         {{{333, 21}, 0, 1}, AFP_U64, inclusive, AFP_PRODUCT, 0},
                                         {{{7, 2001}, 0, 1}, AFP_U32, exclusive, AFP_PRODUCT, 4},
                                         {{{601, 77}, 1, 2}, AFP_F64, inclusive, AFP_MAX, 9},
                                         {{{3, 20001, 2}, 1, 2}, AFP_S64, exclusive, AFP_SUM, 0}};
    for (const Choice& choice : choices) {
        cases.push_back({text("scan_{}_{}", nameOf(choice.type), choice.nest.name()), [=] {
                             return scan(choice.nest, choice.type, choice.kind, choice.combiner,
                                         choice.segment);
                         }});
    }
}

}  // namespace

Cases rowCases() {
    Cases cases;
    addReductions(cases);
    addScans(cases);
    const auto add = [&](const char* name, Case (*make)(const Nest&),
                         const std::vector<Nest>& nests) {
        for (const Nest& nest : nests) {
            cases.push_back({text("{}_{}", name, nest.name()), [=] { return make(nest); }});
        }
    };
    add("accurate_sum", accurateSum, {{{1000001}, 0, 1}, {{17, 50001}, 1, 2}});
    add("softmax", softmax,
        {{{4096, 20}, 0, 1}, {{301, 77}, 0, 1}, {{10, 5001}, 0, 1}, {{4501, 21}, 1, 2}});
    add("recurrence", recurrence, {{{1501, 33}, 1, 2}, {{101, 301}, 0, 1}, {{999}, 0, 1}});
    cases.push_back({"nearest_centre", nearestCentre});
    return cases;
}

}  // namespace anyfire::programs
