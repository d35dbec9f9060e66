// Loads, stores and scatters through each kind of access, over shapes that tile differently.
#include "system/text.hpp"
#include "tests/programs/cases/case.hpp"

namespace anyfire::programs {
namespace {

using Extents = std::vector<int64_t>;

Case stencil(const Extents& extents) {
    Case test(extents);
    const afp_access all = test.everywhere();
    const int centre = test.load(AFP_F32, all, reals(AFP_F32, 0, 1));
    int sum = test.apply(AFP_OP_mul, centre, test.scalar(AFP_F32, -4));
    for (const int axis : {0, 1}) {
        for (const int by : {1, -1}) {
            sum = test.apply(AFP_OP_add, sum, test.reload(centre, test.rotated(all, axis, by)));
        }
    }
    test.store(test.apply(AFP_OP_fma, sum, test.scalar(AFP_F32, 0.1), centre), all);
    return test;
}

Case transposes(const Extents& extents) {
    Case test(extents);
    for (const afp_type type : {AFP_U8, AFP_F16, AFP_F32, AFP_F64, AFP_C64}) {
        test.store(test.load(type, test.over({1, 0}), anyBits(type)), test.everywhere());
    }
    const afp_access turned = test.rotated(test.reversed(test.over({1, 0}), 0), 1, 5);
    test.store(test.load(AFP_U32, turned, anyBits(AFP_U32)), test.everywhere());
    return test;
}

Case views(const Extents& extents) {
    Case test(extents);
    const afp_access all = test.everywhere();
    const std::vector<afp_access> accesses = {test.reversed(all, 0),
                                              Case::spaced(all, 2),
                                              Case::spaced(test.reversed(all, 1), 3),
                                              test.over({0}),
                                              test.rotated(test.over({2, 1}), 1, 2),
                                              test.over({})};
    uint64_t seed = 0;
    for (const afp_access& access : accesses) {
        const int loaded = test.load(AFP_S16, access, anyBits(AFP_S16, ++seed));
        const int number = test.coordinate(seed % 2 == 0 ? AFP_S32 : AFP_S64, access);
        test.store(loaded, seed % 2 == 0 ? all : Case::spaced(test.reversed(all, 2), 2));
        test.store(number, all);
    }
    return test;
}

/// Rows that are broadcast down short columns.
Case broadcasts(const Extents& extents) {
    Case test(extents);
    const afp_access row = test.over({1});
    for (const afp_type type : {AFP_U8, AFP_F32, AFP_F64, AFP_C64}) {
        for (const afp_access& access :
             {row, test.rotated(row, 1, 37), Case::spaced(test.reversed(row, 1), 2)}) {
            test.store(test.load(type, access, anyBits(type)), test.everywhere());
        }
    }
    return test;
}

/// The unguarded addresses lie far outside the buffers.
Case guardedLoads(const Extents& extents) {
    Case test(extents);
    const afp_access all = test.everywhere();
    const int source = test.load(AFP_F32, all, reals(AFP_F32, 1, 2));
    test.store(source, all);
    for (const int axis : {0, 1}) {
        const int64_t skipped = extents[axis] / 2;
        afp_access moved = all;
        moved.origin = -skipped * all.stride[axis];
        const int inside = test.apply(AFP_OP_le, test.scalar(AFP_S32, skipped),
                                      test.coordinate(AFP_S32, test.over({axis})));
        test.store(test.reload(source, moved, inside), all);
    }
    const int wanted = test.load(AFP_B8, all, flags(2));
    const int index = test.select(wanted, test.load(AFP_S64, all, integers(AFP_S64, 0, 99)),
                                  test.scalar(AFP_S64, 0x1p40));
    test.store(
        test.load(AFP_F64, Case::spanning(test.over({}), 100), anyBits(AFP_F64), index, wanted),
        all);
    test.store(test.load(AFP_U8, test.over({1}), anyBits(AFP_U8), AFP_NONE, wanted), all);
    return test;
}

Case gathers(const Extents& extents) {
    Case test(extents);
    constexpr int64_t choices = 50;
    const afp_access all = test.everywhere();
    const int column =
        test.apply(AFP_OP_mul, test.scalar(AFP_S64, extents[0]),
                   test.load(AFP_S64, test.over({1}), integers(AFP_S64, 0, choices - 1)));
    test.store(test.load(AFP_F32, Case::spanning(test.over({0}), choices * extents[0]),
                         anyBits(AFP_F32), column),
               all);

    const int row = test.load(AFP_S32, test.over({0}), integers(AFP_S32, 0, choices - 1));
    const afp_access columns = Case::spanning(Case::spaced(test.over({1}), choices), choices);
    test.store(test.load(AFP_C64, columns, anyBits(AFP_C64), row), all);

    const int any = test.load(AFP_S32, all, integers(AFP_S32, 0, choices - 1, 2));
    test.store(test.load(AFP_U16, columns, anyBits(AFP_U16), any), all);
    return test;
}

/// Each column goes to a permutation of itself, so that no two points meet.
Case scatter(afp_type type, const Extents& extents) {
    Case test(extents);
    const int64_t length = extents[0];
    const int index = test.load(AFP_S32, test.over({0}), [=](int64_t place) {
        return wrap(AFP_S32, static_cast<uint64_t>(place * 7919 % length));
    });
    test.scatter(test.load(type, test.everywhere(), anyBits(type)),
                 Case::spanning(Case::spaced(test.over({1}), length), length), index,
                 test.load(AFP_B8, test.everywhere(), flags(2)));
    return test;
}

Case histogram(int64_t points, int64_t bins) {
    Case test({points});
    const int bin = test.load(AFP_S32, test.everywhere(), integers(AFP_S32, 0, bins - 1));
    test.scatterCombine(AFP_SUM, test.scalar(AFP_U32, 1), Case::spanning(test.over({}), bins), bin);
    return test;
}

Case combineByColumn(afp_combiner combiner, afp_type type, const Extents& extents, int64_t bins) {
    Case test(extents);
    const afp_access all = test.everywhere();
    const int64_t size = combiner == AFP_PRODUCT ? 1 : 100;
    // The columns' bins have gaps between them, which must stay as they are.
    test.scatterCombine(combiner, test.load(type, all, integers(type, -size, size)),
                        Case::spanning(Case::spaced(test.over({1}), bins + 3), bins),
                        test.load(AFP_S64, all, integers(AFP_S64, 0, bins - 1, 2)),
                        test.load(AFP_B8, all, flags(2, 3)));
    return test;
}

Case compaction(afp_type type, const Extents& extents, int64_t oneIn) {
    Case test(extents, 0, static_cast<int>(extents.size()));
    test.compact(test.load(type, test.reversed(test.everywhere(), 0), anyBits(type)),
                 test.load(AFP_B8, test.everywhere(), flags(oneIn)));
    return test;
}

}  // namespace

Cases accessCases() {
    Cases cases;
    const auto add = [&](const char* name, Case (*make)(const Extents&),
                         const std::vector<Extents>& shapes) {
        for (const Extents& extents : shapes) {
            cases.push_back(
                {text("{}_{}", name, shapeName(extents)), [=] { return make(extents); }});
        }
    };
    add("stencil", stencil, {{3, 1001}, {64, 200}, {2501, 21}});
    add("transposes", transposes, {{301, 131}, {1001, 7}, {5, 999}});
    add("views", views, {{3, 5, 701}, {41, 33, 5}, {1200, 4, 3}});
    add("broadcasts", broadcasts, {{3, 1001}, {7, 301}, {11, 205}});
    add("guards", guardedLoads, {{5, 301}, {2999, 7}});
    add("gathers", gathers, {{3, 501}, {1301, 23}});

    cases.push_back({"scatter_u8", [] { return scatter(AFP_U8, {3001, 33}); }});
    cases.push_back({"scatter_c64", [] { return scatter(AFP_C64, {7, 999}); }});
    cases.push_back({"histogram_few_bins", [] { return histogram(200001, 256); }});
    cases.push_back({"histogram_many_bins", [] { return histogram(100001, 90000); }});
    cases.push_back({"scatter_sum_f32", [] {
                         return combineByColumn(AFP_SUM, AFP_F32, {30001, 3}, 17);
                     }});
    cases.push_back({"scatter_min_f64", [] {
                         return combineByColumn(AFP_MIN, AFP_F64, {9, 9001}, 5);
                     }});
    cases.push_back({"scatter_max_s64", [] {
                         return combineByColumn(AFP_MAX, AFP_S64, {20001, 3}, 999);
                     }});
    cases.push_back({"scatter_product_s32", [] {
                         return combineByColumn(AFP_PRODUCT, AFP_S32, {301, 3}, 99);
                     }});

    cases.push_back({"compact_half", [] { return compaction(AFP_F32, {200001}, 2); }});
    cases.push_back({"compact_none", [] { return compaction(AFP_F32, {999}, INT64_MAX); }});
    cases.push_back({"compact_all", [] { return compaction(AFP_U64, {40001}, 1); }});
    cases.push_back({"compact_bytes", [] { return compaction(AFP_U8, {5, 30001}, 9); }});
    cases.push_back({"compact_pairs", [] { return compaction(AFP_C64, {1501, 13}, 3); }});
    return cases;
}

}  // namespace anyfire::programs
