// Rules that hold for every function of an array, so that no one function can forget them.
#include <functional>
#include <optional>

#include "values.hpp"

namespace anyfire::test {
namespace {

using af::array;

struct Function {
    const char* text;
    std::function<array(const array&)> call;
};

/// Both outputs of a function that gives two, as one column.
template <class Call>
array bothOf(Call call) {
    array first, second;
    call(first, second);
    return af::join(0, af::flat(first).as(second.type()), af::flat(second));
}

array assigned(array target, const af::index& columns, const array& values) {
    target(af::span, columns) = values;
    return target;
}

array runsAlong(const array& a, int dim) { return af::range(a.dims(dim), 1, 1, 1, 0, s32) / 2; }

#define OF(...)                                                           \
    Function {                                                            \
#__VA_ARGS__, [](const array& a) -> array { return __VA_ARGS__; } \
    }
#define OF_TWO(...) OF(bothOf([&](array& x, array& y) { __VA_ARGS__; }))

const std::vector<Function> functions{
    OF(a.copy()),
    OF(a* a - a),
    OF(a > 1),
    OF(af::abs(a)),
    OF(af::clamp(a, 1.0, 2.0)),
    OF(af::select(a > 1, a, 7.0)),
    OF(a.T()),
    OF(af::flat(a)),
    OF(af::moddims(a, a.dims(1), a.dims(2), a.dims(0))),
    OF(af::reorder(a, 2, 0, 1)),
    OF(af::flip(a, 1)),
    OF(af::shift(a, 1, -2, 3)),
    OF(af::tile(a, 2, 1, 3)),
    OF(af::join(1, a, a)),
    OF(af::pad(a, af::dim4(1, 2, 0, 0), af::dim4(2, 0, 0, 0), AF_PAD_SYM)),
    OF(af::lower(a)),
    OF(af::diag(a)),
    OF(af::diag(af::flat(a), 1, false)),
    OF(af::lookup(a, arrayOf({2, 0, 0}, s32), 1)),
    OF(a(a > 1)),
    OF(a(af::end)),
    OF(assigned(a, 0, a(af::span, af::end))),
    OF(af::sum(a, 0)),
    OF(af::sum(a, 1)),
    OF(af::sum<array>(a)),
    OF(af::sum(a, 2, 5.0)),
    OF(af::product(a, 0)),
    OF(af::min(a, 1)),
    OF(af::count(a, 0)),
    OF(af::anyTrue(a, 2)),
    OF(af::accum(a, 0)),
    OF(af::scan(a, 1, AF_BINARY_MAX, false)),
    OF(af::scanByKey(af::range(a.dims(), 0, s32) / 2, a)),
    OF(af::where(a)),
    OF(af::diff1(a, 0)),
    OF(af::diff2(a, 1)),
    OF(af::sort(a, 1)),
    OF(af::setUnique(af::flat(a))),
    OF(af::mean(a, 0)),
    OF(af::var(a, AF_VARIANCE_POPULATION, 1)),
    OF(af::stdev(a, AF_VARIANCE_POPULATION, 0)),
    OF(af::median(a, 1)),
    OF(af::histogram(a, 3, 0, 4)),
    OF_TWO(af::min(x, y, a, 0)),
    OF_TWO(af::max(x, y, af::flat(a), 0)),
    OF_TWO(af::sort(x, y, a, 0, false)),
    OF_TWO(af::sort(x, y, a, a + a, 1)),
    OF_TWO(af::topk(x, y, a, 1, 0)),
    OF_TWO(af::sumByKey(x, y, runsAlong(a, 1), a, 1)),
    OF_TWO(af::grad(x, y, a)),
};

const af::dim4 shape(5, 4, 3);

std::vector<af::dtype> allTypes() {
    std::vector<af::dtype> types = realTypes;
    types.insert(types.end(), {c32, c64});
    return types;
}

array sample(const af::dim4& dims, af::dtype type) {
    if (type == c32 || type == c64) {
        return upload(seededComplex(dims, 1), type);
    }
    return upload(seededIntegers(dims, 1, 0, type == b8 ? 1 : 3), type);
}

/// The same values inside a larger buffer.
array asBlock(const array& dense) {
    const auto inside = [&](int dim) { return af::seq(1, static_cast<double>(dense.dims(dim))); };
    array parent = sample(dense.dims() + af::dim4(2, 3, 1, 0), dense.type());
    parent(inside(0), inside(1), inside(2)) = dense;
    return parent(inside(0), inside(1), inside(2));
}

/// The same values as a chain of index maps that is yet to be computed.
array asLazy(const array& dense) {
    return af::shift(af::flip(af::flip(af::shift(dense, 1, 2), 0).T().copy().T(), 0), -1, -2);
}

/// The result, if the function takes this input. Refusals must be of the input, and leak nothing.
std::optional<array> attempt(const Function& function, const array& input) {
    const size_t before = buffersInUse();
    std::optional<array> result;
    const af_err error = errorOf([&] { result = function.call(input); });
    if (error != AF_SUCCESS) {
        EXPECT_TRUE(error == AF_ERR_ARG || error == AF_ERR_SIZE || error == AF_ERR_TYPE) << error;
        EXPECT_LE(buffersInUse(), before);
    }
    return result;
}

class EveryFunction : public EveryBackend {
  protected:
    /// Type rules are the front's alone, and each type costs the other backends new kernels.
    std::vector<af::dtype> types() const {
        return GetParam() == AF_BACKEND_CPU ? allTypes() : std::vector{f32};
    }

    template <class Check>
    void forEachFunctionAndType(Check check) const {
        for (const af::dtype type : types()) {
            for (const Function& function : functions) {
                SCOPED_TRACE(testing::Message() << function.text << " of type " << type);
                check(function, type);
            }
        }
    }
};

ON_EVERY_BACKEND(EveryFunction);

TEST_P(EveryFunction, GivesTheSameForViewsAndLazyArrays) {
    forEachFunctionAndType([](const Function& function, af::dtype type) {
        const array dense = sample(shape, type);
        const std::optional<array> expected = attempt(function, dense);
        ASSERT_TRUE(expected || type != f32);
        for (const array& form : {asBlock(dense), asLazy(dense)}) {
            const std::optional<array> actual = attempt(function, form);
            ASSERT_EQ(actual.has_value(), expected.has_value());
            if (actual) {
                EXPECT_EQ(actual->type(), expected->type());
                EXPECT_TRUE(matches(*actual, downloadComplex(*expected), 1e-6));
            }
        }
    });
}

TEST_P(EveryFunction, KeepsItsResultTypeForDimsOfOneAndZero) {
    forEachFunctionAndType([](const Function& function, af::dtype type) {
        const std::optional<array> usual = attempt(function, sample(shape, type));
        for (const af::dim4& dims : {af::dim4(1), af::dim4(1, 4), af::dim4(5, 1), af::dim4(0, 4),
                                     af::dim4(5, 0, 1), af::dim4(1, 1, 0)}) {
            const std::optional<array> result = attempt(function, sample(dims, type));
            if (usual && result) {
                EXPECT_EQ(result->type(), usual->type()) << dims;
            }
        }
    });
}

TEST_P(EveryFunction, NeitherChangesItsInputNorSeesLaterWritesToIt) {
    forEachFunctionAndType([](const Function& function, af::dtype type) {
        const array untouched = sample(shape, type);
        array input = sample(shape, type);
        const std::optional<array> result = attempt(function, input);
        EXPECT_TRUE(matches(input, downloadComplex(untouched)));
        input(af::span, 1) = 0;
        if (result) {
            EXPECT_TRUE(matches(*result, downloadComplex(function.call(untouched))));
        }
    });
}

}  // namespace
}  // namespace anyfire::test
