#include "bench/operations/operations.hpp"

#include <cmath>

namespace anyfire::bench {
namespace {

using af::array;
using af::dim4;
using af::seq;
using In = const array&;

struct Shape {
    std::string name;
    std::function<dim4(dim_t)> of;
};

// Odd extents throughout, so that nothing is aligned by luck.
dim_t oddRoot(dim_t elements, double degree) {
    return static_cast<dim_t>(std::pow(static_cast<double>(elements), 1 / degree)) | 1;
}

const Shape line{"line", [](dim_t n) { return dim4(n | 1); }};
const Shape square{"square", [](dim_t n) { return dim4(oddRoot(n, 2), oddRoot(n, 2) + 2); }};
const Shape wide{"3xN", [](dim_t n) { return dim4(3, n / 3 | 1); }};
const Shape medium{"37xN", [](dim_t n) { return dim4(37, n / 37 | 1); }};
const Shape tall{"Nx3", [](dim_t n) { return dim4(n / 3 | 1, 3); }};
const Shape cube{"cube", [](dim_t n) { return dim4(oddRoot(n, 3), oddRoot(n, 3), oddRoot(n, 3)); }};

struct NamedType {
    std::string name;
    af::dtype type;
};

const NamedType single{"f32", f32};
const std::vector<NamedType> realTypes{
    {"u8", u8}, {"f16", f16}, single, {"s32", s32}, {"f64", f64}};
const std::vector<NamedType> widths{{"u8", u8}, {"s16", s16}, single, {"f64", f64}, {"c64", c64}};

array evenColumns(In a) { return af::range(dim4(a.dims(1) / 2), 0, s32) * 2; }

array interior(In a) { return a(seq(1, af::end - 1), seq(1, af::end - 1)); }

array withInteriorSet(In a) {
    array copy = a.copy();
    copy(seq(1, af::end - 1), seq(1, af::end - 1)) = 1;
    return copy;
}

array softmax(In a, int dim) {
    const array e = af::exp(a - af::max(a, dim));
    return e / af::sum(e, dim);
}

array positionOfMax(In a, int dim) {
    array values;
    array positions;
    af::max(values, positions, a, dim);
    return positions;
}

class Catalogue {
  public:
    void add(const std::string& name, const Shape& shape, double traffic,
             const std::function<array(In)>& compute,
             const std::vector<NamedType>& types = {single}) {
        for (const NamedType& type : types) {
            all.push_back(
                {name + "/" + shape.name + "/" + type.name, type.type, shape.of, traffic, compute});
        }
    }

    std::vector<Operation> all;
};

void addElementwise(Catalogue& cases) {
    const auto twice = [](In a) { return a + a; };
    cases.add("add", line, 2, twice, realTypes);
    cases.add("multiply", line, 2, [](In a) { return a * a; }, {{"c32", c32}, {"c64", c64}});
    cases.add("compare", line, 1.25, [](In a) { return a > 0.5f; });
    cases.add("select", line, 2, [](In a) { return af::select(a > 0.5f, a, 0.0); });
    cases.add("cast_to_f32", line, 5, [](In a) { return a.as(f32); }, {{"u8", u8}});
    cases.add("cast_to_f16", line, 1.5, [](In a) { return a.as(f16); });
    cases.add("exp", line, 2, [](In a) { return af::exp(a); });
    cases.add("tanh", line, 2, [](In a) { return af::tanh(a); });
    cases.add("constant", line, 1, [](In a) { return af::constant(1, a.dims()); });
    cases.add("range", square, 1, [](In a) { return af::range(a.dims(), 1); });
    cases.add("randu", line, 1, [](In a) { return af::randu(a.dims()); });
    for (const Shape& shape : {square, wide, tall}) {
        const auto byColumn = [](In a) { return a - a.col(0); };
        const auto byRow = [](In a) { return a - a.row(0); };
        cases.add("broadcast_column", shape, 2, byColumn);
        cases.add("broadcast_row", shape, 2, byRow);
    }
}

void addViews(Catalogue& cases) {
    const auto transposed = [](In a) { return a.T(); };
    cases.add("transpose", square, 2, transposed, widths);
    for (const Shape& shape : {wide, medium, tall}) {
        cases.add("transpose", shape, 2, transposed);
    }
    cases.add("reorder_201", cube, 2, [](In a) { return af::reorder(a, 2, 0, 1); });
    cases.add("reorder_021", cube, 2, [](In a) { return af::reorder(a, 0, 2, 1); });
    cases.add("copy", line, 2, [](In a) { return a.copy(); });
    cases.add(
        "interior", square, 2, [](In a) { return interior(a).copy(); }, widths);
    cases.add("every_other", line, 1.5, [](In a) { return a(seq(0, af::end, 2)).copy(); });
    cases.add("assign", square, 3, withInteriorSet);
    cases.add("lookup", square, 1, [](In a) { return af::lookup(a, evenColumns(a), 1); });
    cases.add("lower", square, 1.5, [](In a) { return af::lower(a); });
    cases.add("pad", square, 2,
              [](In a) { return af::pad(a, dim4(1, 1, 0, 0), dim4(1, 1, 0, 0), AF_PAD_ZERO); });
    cases.add("join_0", wide, 4, [](In a) { return af::join(0, a, a); });
    cases.add("join_rows", line, 4, [](In a) { return af::join(0, a.T(), a.T() + 1, a.T() + 2); });
    for (const int dim : {0, 1}) {
        const std::string along = "_" + std::to_string(dim);
        cases.add("flip" + along, square, 2, [=](In a) { return af::flip(a, dim).copy(); });
        cases.add("shift" + along, square, 2,
                  [=](In a) { return af::shift(a, 7 * (1 - dim), 7 * dim); });
        cases.add("tile" + along, square, 3, [=](In a) { return af::tile(a, 2 - dim, 1 + dim); });
        cases.add("join" + along, square, 4, [=](In a) { return af::join(dim, a, a); });
        cases.add("diff" + along, square, 2, [=](In a) { return af::diff1(a, dim); });
    }
}

void addRows(Catalogue& cases) {
    cases.add(
        "sum", line, 1, [](In a) { return af::sum(a); }, realTypes);
    cases.add("sum", line, 1, [](In a) { return af::sum(a); }, {{"c32", c32}});
    cases.add(
        "max", line, 1, [](In a) { return af::max(a); }, realTypes);
    cases.add("argmax", line, 1, [](In a) { return positionOfMax(a, 0); });
    cases.add("sum_of_interior", square, 1, [](In a) { return af::sum(af::flat(interior(a))); });
    cases.add("accum", line, 2, [](In a) { return af::accum(a); }, {single, {"f64", f64}});
    cases.add("where", line, 1.5, [](In a) { return af::where(a > 0.5f); });
    cases.add("histogram", line, 1, [](In a) { return af::histogram(a, 100, 0, 1); });
    for (const Shape& shape : {square, wide, medium, tall}) {
        for (const int dim : {0, 1}) {
            const std::string along = "_" + std::to_string(dim);
            const bool isShort = shape.of(1 << 20)[dim] == 3;
            const double reduced = isShort ? 4.0 / 3 : 1;
            cases.add("sum" + along, shape, reduced, [=](In a) { return af::sum(a, dim); });
            cases.add("argmax" + along, shape, reduced,
                      [=](In a) { return positionOfMax(a, dim); });
            cases.add("accum" + along, shape, 2, [=](In a) { return af::accum(a, dim); });
        }
    }
    for (const int dim : {0, 1}) {
        const std::string along = "_" + std::to_string(dim);
        cases.add("softmax" + along, square, 2, [=](In a) { return softmax(a, dim); });
        cases.add("var" + along, square, 1,
                  [=](In a) { return af::var(a, AF_VARIANCE_SAMPLE, dim); });
    }
    cases.add("var", line, 1, [](In a) { return af::var(a, AF_VARIANCE_SAMPLE, 0); });
    cases.add("softmax_0", medium, 2, [](In a) { return softmax(a, 0); });
    cases.add("mean_1", cube, 1, [](In a) { return af::mean(a, 1); });
}

}  // namespace

std::vector<Operation> operations() {
    Catalogue cases;
    addElementwise(cases);
    addViews(cases);
    addRows(cases);
    return cases.all;
}

}  // namespace anyfire::bench
