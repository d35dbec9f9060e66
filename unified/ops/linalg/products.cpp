#include "ops/linalg/products.hpp"

#include <algorithm>

#include "ops/algorithm/reductions.hpp"
#include "ops/checks.hpp"
#include "ops/elementwise.hpp"
#include "ops/linalg/batches.hpp"
#include "ops/linalg/math_table.hpp"
#include "ops/linalg/placement.hpp"

namespace anyfire::ops {
namespace {

/// One matrix times a batch that lies side by side is a single, wider product.
void widenIfPossible(afp_gemm& request) {
    const bool sideBySide = request.b.transposition == AFP_PLAIN &&
                            request.b.batch_stride == request.b.leading * request.columns &&
                            request.c.batch_stride == request.c.leading * request.columns;
    const int64_t columns = request.columns * request.batches;
    if (request.a.batch_stride == 0 && sideBySide && columns <= maxLibrarySize) {
        request.columns = columns;
        request.batches = 1;
    }
}

struct Product {
    Dims dims;
    int64_t depth;
    afp_transposition left;
    afp_transposition right;
    HostNumber alpha;
    HostNumber beta;
};

struct Operands {
    Placed a;
    Placed b;
    Placed c;

    Batches batchesOf(const Dims& dims) const {
        return {dims, 2, {a.storage.strides, b.storage.strides, c.storage.strides}};
    }
};

/// False if the plugin declines.
bool tryGemm(const Product& product, const Operands& operands, const Array& result) {
    const Batches batches = operands.batchesOf(product.dims);
    const BatchRun& run = batches.run();
    bool accepted = true;
    batches.forEachStart([&](const Triple& offsets) {
        afp_gemm request{toPlugin(result.type()),
                         product.dims[0],
                         product.dims[1],
                         product.depth,
                         run.count,
                         {product.alpha.real, product.alpha.imag},
                         {product.beta.real, product.beta.imag},
                         operands.a.operandAt(offsets[0], run.step[0]),
                         operands.b.operandAt(offsets[1], run.step[1]),
                         operands.c.operandAt(offsets[2], run.step[2])};
        widenIfPossible(request);
        accepted = accepted && tryLibrary(result.device(), &afp_math::gemm, &request);
    });
    return accepted;
}

/// Null if the plugin declines. `addend` is null unless it counts.
Array tryProduct(Product product, const Array& left, const Array& right, const Array& addend) {
    Placed a = place(left, product.left);
    Placed b = place(right, product.right);
    Array result = addend ? copy(addend) : allocate(product.dims, left.type());
    if (!addend) {
        product.beta = {};
    }
    Placed c{result.storage(), AFP_PLAIN, product.dims[0]};
    return tryGemm(product, {std::move(a), std::move(b), std::move(c)}, result) ? result : Array();
}

/// False, with `target` unchanged, unless the library can write there.
bool tryProductInto(const Array& target, const Product& product, const Array& left,
                    const Array& right) {
    if (left.isEmpty() || right.isEmpty() || left.type() != target.type() ||
        &left.device() != &target.device()) {
        return false;
    }
    std::optional<Placed> c = placeWithoutCopy(target, AFP_PLAIN);
    if (!c || c->transposition != AFP_PLAIN) {
        return false;
    }
    const Operands operands{place(left, product.left), place(right, product.right), *std::move(c)};
    // Of several calls, a later one could be declined after the first had written.
    return operands.batchesOf(product.dims).run().count == batchCount(target) &&
           tryGemm(product, operands, target);
}

Array multiply(const Product& product, const Array& left, const Array& right, const Array& addend) {
    const Type type = left.type();
    if (type != s8) {
        if (Array result = tryProduct(product, left, right, addend)) {
            return result;
        }
    }
    if (type != s8 && type != f16) {
        throw Declined(left.device());
    }
    const Array wideAddend = addend ? cast(addend, f32) : addend;
    return cast(multiply(product, cast(left, f32), cast(right, f32), wideAddend),
                productType(type));
}

Array scaled(const Array& array, const HostNumber& factor) {
    if (!isComplex(array.type())) {
        return array * factor.real;
    }
    const Array part = real(array);
    return array * makeComplex(scalarLike(part, factor.real), scalarLike(part, factor.imag));
}

void requireSameType(const Array& left, const Array& right) {
    if (left.type() != right.type()) {
        fail(AF_ERR_DIFF_TYPE, text("the factors are {} and {}, and must have one type",
                                    nameOf(left.type()), nameOf(right.type())));
    }
}

Product describe(const Array& left, const Array& right, const ProductOptions& options) {
    const afp_transposition leftWay = transpositionOf("opt_lhs", options.left, left.type());
    const afp_transposition rightWay = transpositionOf("opt_rhs", options.right, right.type());
    const int leftInner = leftWay == AFP_PLAIN ? 1 : 0;
    const int rightInner = rightWay == AFP_PLAIN ? 0 : 1;
    const Dims matrix(left.dims(1 - leftInner), right.dims(1 - rightInner));
    const Dims dims = withBatchesOf(matrix, 2, left.dims(), right.dims(), AF_ERR_BATCH);
    requireSameType(left, right);

    const int64_t depth = left.dims(leftInner);
    if (depth != right.dims(rightInner)) {
        fail(AF_ERR_SIZE,
             text("the inner sizes of {} and {} differ: {} against {}", toString(left.dims()),
                  toString(right.dims()), depth, right.dims(rightInner)));
    }
    requireValid(dims);
    if (std::max({dims[0], dims[1], depth, dims.elements(2, maxDims)}) > maxLibrarySize) {
        fail(AF_ERR_SIZE, text("{} by {} is past the BLAS limit of {} rows, columns or batches",
                               toString(left.dims()), toString(right.dims()), maxLibrarySize));
    }
    return {dims, depth, leftWay, rightWay, options.alpha, options.beta};
}

void requireAddend(const Array& addend, const Product& product, Type type) {
    if (addend.type() != type) {
        badArgument(AF_ERR_TYPE, "c", nameOf(addend.type()), nameOf(type));
    }
    requireShape(AF_ERR_SIZE, "c", addend, product.dims);
}

/// `addend` is null unless it counts.
Array productOf(const Product& product, const Array& left, const Array& right,
                const Array& addend) {
    if (left.isEmpty() || right.isEmpty()) {
        return addend ? scaled(addend, product.beta)
                      : constant(0, product.dims, productType(left.type()));
    }
    const auto body = [&](const Array& a, const Array& b, const Array& c) {
        return multiply(product, a, b, c);
    };
    return hereOrOnHost(&afp_math::gemm, body, left, right, addend);
}

Array conjugatedIfAsked(std::string_view name, const Array& vector, af_mat_prop option) {
    if (option != AF_MAT_NONE && option != AF_MAT_CONJ) {
        badArgument(AF_ERR_NOT_SUPPORTED, name, option, "AF_MAT_NONE or AF_MAT_CONJ");
    }
    return option == AF_MAT_CONJ ? conj(vector) : vector;
}

}  // namespace

Type productType(Type type) {
    if (!isFloating(type) && type != s8) {
        badArgument(AF_ERR_TYPE, "lhs", nameOf(type), "a floating type or s8");
    }
    return type == s8 ? f32 : type;
}

Array matmul(const Array& left, const Array& right, const ProductOptions& options) {
    productType(left.type());
    return productOf(describe(left, right, options), left, right, {});
}

void matmulInto(const Array& target, const Array& left, const Array& right,
                const ProductOptions& options) {
    const Type type = productType(left.type());
    const Product product = describe(left, right, options);
    requireAddend(target, product, type);
    if (tryProductInto(target, product, left, right)) {
        return;
    }
    const auto on = [](const Array& other, const Array& array) {
        return &array.device() == &other.device() ? array : copyTo(other.device(), array);
    };
    const Array addend = options.beta.isZero() ? Array() : on(left, target);
    write(target, on(target, productOf(product, left, right, addend)));
}

Array dot(const Array& left, const Array& right, af_mat_prop leftOption, af_mat_prop rightOption) {
    const Array a = conjugatedIfAsked("opt_lhs", left, leftOption);
    const Array b = conjugatedIfAsked("opt_rhs", right, rightOption);
    if (a.dims(0) != b.dims(0) || a.isEmpty() != b.isEmpty()) {
        badArgument(AF_ERR_SIZE, "rhs", toString(b.dims()), toString(a.dims()));
    }
    if (a.isEmpty()) {
        return left;
    }
    if (a.dims().rank() > 1 || b.dims().rank() > 1) {
        fail(AF_ERR_BATCH,
             text("got {} and {}, wanted two columns", toString(a.dims()), toString(b.dims())));
    }
    requireSameType(a, b);
    if (!isFloating(a.type())) {
        badArgument(AF_ERR_TYPE, "lhs", nameOf(a.type()), "a floating type");
    }

    return cast(sum(widened(a) * widened(b), 0), a.type());
}

}  // namespace anyfire::ops
