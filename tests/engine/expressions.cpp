#include "tests/engine/expressions.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace anyfire::test {
namespace {

using af::array;
using af::dim4;

std::string describe(const dim4& dims) {
    std::ostringstream text;
    text << dims;
    return "[" + text.str() + "]";
}

dim4 with(dim4 dims, int dim, dim_t extent) {
    dims[dim] = extent;
    return dims;
}

/// Whether all the values are exact in the type, and leave room for sums of them in an f32.
bool fits(const Expression& expression) {
    double low = -2048;
    double high = 2048;
    if (expression.type == s8 || expression.type == u8) {
        low = -128;
        high = 127;
    }
    if (expression.type == u8 || expression.type == u16 || expression.type == u32 ||
        expression.type == u64) {
        low = 0;
    }
    const std::vector<double>& values = expression.expected.values;
    return std::all_of(values.begin(), values.end(),
                       [&](double value) { return value >= low && value <= high; });
}

double stretchedAt(const Reals& values, Point point) {
    for (int dim = 0; dim < 4; ++dim) {
        point[dim] = values.dims[dim] == 1 ? 0 : point[dim];
    }
    return values[point];
}

struct Binary {
    const char* name;
    double (*onHost)(double, double);
    array (*onDevice)(const array&, const array&);
};

const std::array<Binary, 6> binaries{{
    {"+", [](double a, double b) { return a + b; },
     [](const array& a, const array& b) { return a + b; }},
    {"-", [](double a, double b) { return a - b; },
     [](const array& a, const array& b) { return a - b; }},
    {"*", [](double a, double b) { return a * b; },
     [](const array& a, const array& b) { return a * b; }},
    {"min", [](double a, double b) { return std::min(a, b); },
     [](const array& a, const array& b) { return af::min(a, b); }},
    {"max", [](double a, double b) { return std::max(a, b); },
     [](const array& a, const array& b) { return af::max(a, b); }},
    {"above", [](double a, double b) { return a > b ? a : 1; },
     [](const array& a, const array& b) {
         const array larger = af::max(a, b);
         return af::select(larger - b != 0, larger, 1.0);
     }},
}};

}  // namespace

int ExpressionSource::below(dim_t limit) {
    return static_cast<int>(random_() % std::max<dim_t>(limit, 1));
}

dim4 ExpressionSource::drawDims() {
    static constexpr std::array extents{1, 1, 2, 3, 4, 6, 7, 8, 12, 16, 33, 64, 100, 256, 1025};
    dim4 dims(1, 1, 1, 1);
    for (int attempt = 0; attempt < 12; ++attempt) {
        const dim4 tried = with(dims, below(4), extents[below(extents.size())]);
        const bool grows = tried.elements() > dims.elements();
        dims = grows && tried.elements() <= size_ ? tried : dims;
    }
    return below(25) == 0 ? with(dims, below(4), 0) : dims;
}

af::dtype ExpressionSource::drawType() {
    static constexpr std::array types{f32, f32, f32, f64, f16, s32, s32,
                                      s64, s16, s8,  u8,  u16, u32, u64};
    return types[below(types.size())];
}

Expression ExpressionSource::input(const dim4& dims, af::dtype type) {
    Expression made{"x" + describe(dims), type, seededIntegers(dims, random_(), -2, 2)};
    if (!fits(made)) {
        made.expected = seededIntegers(dims, random_(), 0, 2);
    }
    made.forms.fill(upload(made.expected, type));
    if (dims.elements() > 0) {
        const dim_t step = 1 + below(2);
        Reals padded(dim4(dims[0] * step + 1, dims[1] + 2, dims[2], dims[3]));
        forEachPoint(dims, [&](const Point& p) {
            padded[{p[0] * step + 1, p[1] + 1, p[2], p[3]}] = made.expected[p];
        });
        const af::seq rows(1, static_cast<double>((dims[0] - 1) * step + 1),
                           static_cast<double>(step));
        const af::seq columns(1, static_cast<double>(dims[1]));
        made.forms[viewForm] = upload(padded, type)(rows, columns, af::span, af::span);
    }
    return made;
}

std::vector<Expression> ExpressionSource::draw(int operations) {
    made_ = {input(drawDims(), drawType())};
    for (int tries = 4 * operations; operations > 0 && tries > 0; --tries) {
        const size_t back = below(3) == 0 ? below(static_cast<dim_t>(made_.size())) : 0;
        Expression next = extend(made_[made_.size() - 1 - back]);
        if (fits(next)) {
            next.forms[denseForm] = next.forms[denseForm].copy();
            made_.push_back(std::move(next));
            --operations;
        }
    }
    // Some parts stay held by the caller; the rest are known only to the graph.
    std::vector<Expression> kept{made_.back()};
    std::copy_if(made_.begin() + 1, made_.end(), std::back_inserter(kept),
                 [&](const Expression&) { return below(4) == 0; });
    made_.clear();
    return kept;
}

Expression ExpressionSource::extend(const Expression& from) {
    using Self = ExpressionSource;
    static constexpr std::array ofAny{&Self::combine, &Self::combine, &Self::combine,
                                      &Self::convert, &Self::reorder, &Self::tile};
    static constexpr std::array ofFilled{&Self::reduce,  &Self::reduce, &Self::reshape,
                                         &Self::reshape, &Self::shift,  &Self::flip,
                                         &Self::slice,   &Self::lookup, &Self::accumulate};
    if (from.expected.values.empty() || below(2) == 0) {
        return (this->*ofAny[below(ofAny.size())])(from);
    }
    return (this->*ofFilled[below(ofFilled.size())])(from);
}

Expression ExpressionSource::derive(const Expression& from, const std::string& name, Reals expected,
                                    const Rule& rule) {
    Expression made{name + "(" + from.text + ")", from.type, std::move(expected)};
    std::transform(from.forms.begin(), from.forms.end(), made.forms.begin(), rule);
    made.type = made.forms[lazyForm].type();
    return made;
}

Expression ExpressionSource::moved(const Expression& from, const std::string& name,
                                   const dim4& dims, const Source& source, const Rule& rule) {
    const auto valueAt = [&](const Point& point) { return from.expected[source(point)]; };
    return derive(from, name + describe(dims), tabulate(dims, valueAt), rule);
}

Expression ExpressionSource::partnerFor(const Expression& left) {
    const dim4& dims = left.expected.dims;
    for (int attempt = 0; attempt < 4; ++attempt) {
        const Expression& earlier = made_[below(static_cast<dim_t>(made_.size()))];
        bool suits = earlier.type == left.type;
        dim_t elements = 1;
        for (int dim = 0; dim < 4; ++dim) {
            const dim_t other = earlier.expected.dims[dim];
            suits &= other == dims[dim] || other == 1 || dims[dim] == 1;
            elements *= std::max(other, dims[dim]);
        }
        if (suits && elements <= 4 * size_) {
            return earlier;
        }
    }
    dim4 fresh = dims;
    const int dim = below(4);
    if (below(2) == 0) {
        fresh[dim] = dims[dim] == 1 && dims.elements() <= size_ ? 2 + below(4) : 1;
    }
    if (const int other = below(4); other != dim && below(2) == 0) {
        fresh[other] = 1;
    }
    return input(fresh, left.type);
}

Expression ExpressionSource::combine(const Expression& left) {
    const Expression right = partnerFor(left);
    const Binary& binary = binaries[below(binaries.size())];
    dim4 dims = left.expected.dims;
    for (int dim = 0; dim < 4; ++dim) {
        dims[dim] = dims[dim] == 1 ? right.expected.dims[dim] : dims[dim];
    }
    const auto valueAt = [&](const Point& point) {
        return binary.onHost(stretchedAt(left.expected, point), stretchedAt(right.expected, point));
    };
    Expression made{"(" + left.text + " " + binary.name + " " + right.text + ")", left.type,
                    tabulate(dims, valueAt)};
    std::transform(left.forms.begin(), left.forms.end(), right.forms.begin(), made.forms.begin(),
                   binary.onDevice);
    return made;
}

Expression ExpressionSource::convert(const Expression& from) {
    const af::dtype type = drawType();
    return derive(from, "as" + std::to_string(type), from.expected,
                  [=](const array& a) { return a.as(type); });
}

Expression ExpressionSource::reduce(const Expression& from) {
    const int dim = below(4);
    const int which = below(3);
    const auto valueAt = [&](Point point) {
        double sum = 0;
        double highest = -INFINITY;
        dim_t position = 0;
        for (point[dim] = 0; point[dim] < from.expected.dims[dim]; ++point[dim]) {
            sum += from.expected[point];
            position = from.expected[point] > highest ? point[dim] : position;
            highest = std::max(highest, from.expected[point]);
        }
        return std::array{sum, highest, static_cast<double>(position)}[which];
    };
    const auto rule = [=](const array& a) {
        array value = which == 0 ? af::sum(a, dim) : af::max(a, dim);
        array position;
        if (which == 2) {
            af::max(value, position, a, dim);
        }
        return which == 2 ? position : value;
    };
    const std::string name = std::array{"sum", "max", "argmax"}[which] + std::to_string(dim);
    return derive(from, name, tabulate(with(from.expected.dims, dim, 1), valueAt), rule);
}

Expression ExpressionSource::accumulate(const Expression& from) {
    const int dim = below(4);
    Reals running = from.expected;
    forEachPoint(running.dims, [&](const Point& point) {
        Point before = point;
        running[point] += before[dim]-- > 0 ? running[before] : 0;
    });
    return derive(from, "accum" + std::to_string(dim), running,
                  [=](const array& a) { return af::accum(a, dim); });
}

Expression ExpressionSource::reshape(const Expression& from) {
    dim4 dims(1, 1, 1, 1);
    dim_t left = from.expected.dims.elements();
    for (dim_t factor = 2; left > 1; ++factor) {
        for (; left % factor == 0; left /= factor) {
            dims[below(4)] *= factor;
        }
    }
    return derive(from, "moddims" + describe(dims), Reals(dims, from.expected.values),
                  [=](const array& a) { return af::moddims(a, dims); });
}

Expression ExpressionSource::reorder(const Expression& from) {
    std::array<unsigned, 4> order{0, 1, 2, 3};
    for (int dim = 3; dim > 0; --dim) {
        std::swap(order[dim], order[below(dim + 1)]);
    }
    dim4 dims;
    for (int dim = 0; dim < 4; ++dim) {
        dims[dim] = from.expected.dims[order[dim]];
    }
    const auto source = [&](const Point& point) {
        Point original{};
        for (int dim = 0; dim < 4; ++dim) {
            original[order[dim]] = point[dim];
        }
        return original;
    };
    return moved(from, "reorder", dims, source, [=](const array& a) {
        return af::reorder(a, order[0], order[1], order[2], order[3]);
    });
}

Expression ExpressionSource::shift(const Expression& from) {
    const dim4& dims = from.expected.dims;
    std::array<int, 4> amounts{};
    amounts[below(4)] = below(21) - 10;
    amounts[below(4)] = below(3) - 1;
    const auto source = [&](Point point) {
        for (int dim = 0; dim < 4; ++dim) {
            point[dim] = (point[dim] - amounts[dim] + 10 * dims[dim]) % dims[dim];
        }
        return point;
    };
    return moved(from, "shift", dims, source, [=](const array& a) {
        return af::shift(a, amounts[0], amounts[1], amounts[2], amounts[3]);
    });
}

Expression ExpressionSource::flip(const Expression& from) {
    const int dim = below(4);
    const auto source = [&](Point point) {
        point[dim] = from.expected.dims[dim] - 1 - point[dim];
        return point;
    };
    return moved(from, "flip" + std::to_string(dim), from.expected.dims, source,
                 [=](const array& a) { return af::flip(a, dim); });
}

Expression ExpressionSource::tile(const Expression& from) {
    const dim4& dims = from.expected.dims;
    const int dim = below(4);
    const dim_t times = dims.elements() <= size_ ? 2 + below(2) : 1;
    const auto source = [&](Point point) {
        point[dim] %= dims[dim];
        return point;
    };
    return moved(from, "tile", with(dims, dim, dims[dim] * times), source,
                 [=](const array& a) { return af::tile(a, with(dim4(1, 1, 1, 1), dim, times)); });
}

Expression ExpressionSource::slice(const Expression& from) {
    const dim4& dims = from.expected.dims;
    const int dim = below(4);
    const int first = below(dims[dim]);
    const int last = below(dims[dim]);
    const int step = (1 + below(2)) * (last < first ? -1 : 1);
    const auto source = [&](Point point) {
        point[dim] = first + step * point[dim];
        return point;
    };
    return moved(from, "slice", with(dims, dim, (last - first) / step + 1), source,
                 [=](const array& a) -> array {
                     std::array<af::index, 4> picks{af::span, af::span, af::span, af::span};
                     picks[dim] = af::seq(first, last, step);
                     return a(picks[0], picks[1], picks[2], picks[3]);
                 });
}

Expression ExpressionSource::lookup(const Expression& from) {
    const dim4& dims = from.expected.dims;
    const int dim = below(4);
    const Reals picks =
        seededIntegers(dim4(1 + below(dims[dim])), random_(), 0, static_cast<int>(dims[dim]) - 1);
    const auto source = [&](Point point) {
        point[dim] = static_cast<dim_t>(picks.values[point[dim]]);
        return point;
    };
    return moved(from, "lookup", with(dims, dim, picks.dims[0]), source,
                 [&](const array& a) { return af::lookup(a, upload(picks, s32), dim); });
}

}  // namespace anyfire::test
