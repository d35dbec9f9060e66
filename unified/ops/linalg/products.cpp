#include "ops/linalg/products.hpp"

#include <algorithm>
#include <optional>

#include "ops/elementwise.hpp"
#include "ops/linalg/batches.hpp"
#include "ops/linalg/math_table.hpp"

namespace anyfire::ops {
namespace {

/// A factor as a library sees it. The storage keeps its memory alive.
struct Placed {
    Storage storage;
    afp_transposition transposition;
    int64_t leading;
};

/// The leading dimension of a matrix with these strides, if it is column-major.
std::optional<int64_t> leadingOf(int64_t rows, int64_t columns, int64_t rowStride,
                                 int64_t columnStride) {
    if (rows > 1 && rowStride != 1) {
        return std::nullopt;
    }
    if (columns == 1) {
        return rows;
    }
    if (columnStride < rows || columnStride > maxLibrarySize) {
        return std::nullopt;
    }
    return columnStride;
}

/// Blocks of larger matrices and transposed views stay where they are.
Placed place(const Array& matrices, afp_transposition transposition) {
    const Dims& dims = matrices.dims();
    Storage storage = locate(matrices);
    const Strides strides = repeatingStrides(dims, storage.strides);
    storage.strides = strides;
    if (strides[2] >= 0 && strides[3] >= 0) {
        if (const auto leading = leadingOf(dims[0], dims[1], strides[0], strides[1])) {
            return {std::move(storage), transposition, *leading};
        }
        // BLAS has no way to conjugate without transposing.
        const auto leading = leadingOf(dims[1], dims[0], strides[1], strides[0]);
        if (leading && transposition != AFP_ADJOINT) {
            const afp_transposition other = transposition == AFP_PLAIN ? AFP_TRANSPOSED : AFP_PLAIN;
            return {std::move(storage), other, *leading};
        }
    }
    storage = copy(matrices).storage();
    storage.strides = repeatingStrides(dims, storage.strides);
    return {std::move(storage), transposition, dims[0]};
}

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
    Factor alpha;
    Factor beta;
};

/// Null if the plugin declines. `addend` is null unless it counts.
Array tryProduct(const Product& product, const Array& left, const Array& right,
                 const Array& addend) {
    const Placed a = place(left, product.left);
    const Placed b = place(right, product.right);
    Array result = addend ? copy(addend) : allocate(product.dims, left.type());
    const Storage& c = result.storage();
    const Factor beta = addend ? product.beta : Factor{};
    const Batches batches(product.dims, 2, {a.storage.strides, b.storage.strides, c.strides});
    const BatchRun& run = batches.run();

    bool accepted = true;
    batches.forEachStart([&](const Triple& offsets) {
        afp_gemm request{toPlugin(left.type()),
                         product.dims[0],
                         product.dims[1],
                         product.depth,
                         run.count,
                         {product.alpha.real, product.alpha.imag},
                         {beta.real, beta.imag},
                         {a.storage.pointer(), a.transposition, a.leading, run.step[0]},
                         {b.storage.pointer(), b.transposition, b.leading, run.step[1]},
                         {c.pointer(), AFP_PLAIN, product.dims[0], run.step[2]}};
        request.a.data.offset += offsets[0];
        request.b.data.offset += offsets[1];
        request.c.data.offset += offsets[2];
        widenIfPossible(request);
        accepted = accepted && tryLibrary(left.device(), &afp_math::gemm, &request);
    });
    return accepted ? result : Array();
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

Array scaled(const Array& array, const Factor& factor) {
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

Array matmul(const Array& left, const Array& right, const ProductOptions& options,
             const Array& addend) {
    const Type type = productType(left.type());
    const Product product = describe(left, right, options);
    if (addend && addend.type() != type) {
        badArgument(AF_ERR_TYPE, "c", nameOf(addend.type()), nameOf(type));
    }
    if (addend && addend.dims() != product.dims) {
        badArgument(AF_ERR_SIZE, "c", toString(addend.dims()), toString(product.dims));
    }

    const Array counted = options.beta.isZero() ? Array() : addend;
    if (left.isEmpty() || right.isEmpty()) {
        return counted ? scaled(counted, options.beta) : constant(0, product.dims, type);
    }
    const auto body = [&](const Array& a, const Array& b, const Array& c) {
        return multiply(product, a, b, c);
    };
    return hereOrOnHost(&afp_math::gemm, body, left, right, counted);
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

    const Type wide = computeType(a.type());
    const Array terms = cast(a, wide) * cast(b, wide);
    if (isComplex(wide)) {
        return makeComplex(reduce(AFP_SUM, real(terms), 0), reduce(AFP_SUM, imag(terms), 0));
    }
    return cast(reduce(AFP_SUM, terms, 0), a.type());
}

}  // namespace anyfire::ops
