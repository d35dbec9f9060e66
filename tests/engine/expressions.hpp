// Random expressions, each built three ways on the device and once on the host.
#pragma once

#include <random>
#include <string>

#include "tests/support/host_array.hpp"

namespace anyfire::test {

/// The ways to build an expression, which must not be told apart.
enum Form {
    lazyForm,   // nothing evaluated on the way
    viewForm,   // as that, but its inputs are strided views
    denseForm,  // stored after each operation
    formCount
};

struct Expression {
    std::string text;
    af::dtype type;
    Reals expected;
    std::array<af::array, formCount> forms;
};

/// Values stay small whole numbers, so every type holds them and every order of adding is exact.
class ExpressionSource {
  public:
    /// Inputs have up to about `size` elements.
    ExpressionSource(unsigned seed, dim_t size) : random_(seed), size_(size) {}

    /// Expressions that share inputs and parts, after this many operations in all.
    std::vector<Expression> draw(int operations);

  private:
    using Rule = std::function<af::array(const af::array&)>;
    using Source = std::function<Point(Point)>;

    int below(dim_t limit);
    af::dim4 drawDims();
    af::dtype drawType();
    Expression input(const af::dim4& dims, af::dtype type);
    Expression partnerFor(const Expression& left);

    Expression extend(const Expression& from);
    static Expression derive(const Expression& from, const std::string& name, Reals expected,
                             const Rule& rule);
    static Expression moved(const Expression& from, const std::string& name, const af::dim4& dims,
                            const Source& source, const Rule& rule);

    Expression combine(const Expression& left);
    Expression convert(const Expression& from);
    Expression reduce(const Expression& from);
    Expression accumulate(const Expression& from);
    Expression reshape(const Expression& from);
    Expression reorder(const Expression& from);
    Expression shift(const Expression& from);
    Expression flip(const Expression& from);
    Expression tile(const Expression& from);
    Expression slice(const Expression& from);
    Expression lookup(const Expression& from);

    std::mt19937 random_;
    dim_t size_;
    std::vector<Expression> made_;
};

}  // namespace anyfire::test
