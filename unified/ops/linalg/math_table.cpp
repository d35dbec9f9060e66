#include "ops/linalg/math_table.hpp"

namespace anyfire::ops {

Declined::Declined(const runtime::Device& device)
    : Error(AF_ERR_NOT_SUPPORTED,
            text("the {} backend has no library that takes this request", device.plugin().name)) {}

Array sendTo(runtime::Device& device, const Array& array) {
    return array ? copyTo(device, array) : array;
}

afp_matrix matrixAt(const Array& matrices, int64_t batch) {
    afp_pointer data = matrices.storage().pointer();
    data.offset += batch * matrices.dims().elements(0, 2);
    return {toPlugin(matrices.type()), matrices.dims(0), matrices.dims(1), data};
}

afp_transposition transpositionOf(std::string_view name, af_mat_prop option, Type type) {
    switch (option) {
        case AF_MAT_NONE: return AFP_PLAIN;
        case AF_MAT_TRANS: return AFP_TRANSPOSED;
        case AF_MAT_CTRANS: return isComplex(type) ? AFP_ADJOINT : AFP_TRANSPOSED;
        default:
            badArgument(AF_ERR_NOT_SUPPORTED, name, option,
                        "AF_MAT_NONE, AF_MAT_TRANS or AF_MAT_CTRANS");
    }
}

void requireLibraryType(std::string_view name, Type type) {
    if (!isFloating(type) || type == f16) {
        badArgument(AF_ERR_TYPE, name, nameOf(type), "f32, f64, c32 or c64");
    }
}

}  // namespace anyfire::ops
