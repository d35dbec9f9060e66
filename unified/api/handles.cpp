#include "api/handles.hpp"

#include <cstdlib>
#include <new>
#include <vector>

#include "api/handle_table.hpp"
#include "api/small_readers.hpp"
#include "ops/host_number.hpp"
#include "ops/primitives/primitives.hpp"
#include "runtime/selection.hpp"

namespace anyfire::api {
namespace {

void requireSameBackend(std::string_view name, const runtime::Device& own,
                        const runtime::Device& active) {
    if (own.backend() != active.backend()) {
        badArgument(AF_ERR_ARR_BKND_MISMATCH, name,
                    text("an array of the {} backend", own.plugin().name),
                    text("one of the active backend, {}", active.plugin().name));
    }
}

ops::Array onActiveDevice(ops::Array array, std::string_view name) {
    runtime::Device& active = runtime::activeDevice();
    if (&array.device() == &active) [[likely]] {
        return array;
    }
    requireSameBackend(name, array.device(), active);
    return ops::copyTo(active, array);
}

/// A new handle, which assignments know of if it holds on to far more than it shows.
af_array createNoted(Reference reference) {
    const bool isPart = reference.isPart();
    const bool isSmallExpression = reference.isSmallExpression();
    const af_array handle = createHandle(std::move(reference));
    if (isPart) {
        notePart(handle);
    } else if (isSmallExpression) {
        noteExpression(handle);
    }
    return handle;
}

}  // namespace

const Reference& requireDense(const Reference& reference, std::string_view name) {
    if (reference.sparse()) {
        badArgument(AF_ERR_ARG, name, "a sparse array", "a dense one");
    }
    return reference;
}

ops::Array denseArray(af_array handle, std::string_view name) {
    return requireDense(*OpenHandle(handle, name), name).array();
}

ops::Array unexposed(ops::Array array) {
    if (array.isExposed()) {
        return ops::copy(array);
    }
    return array;
}

Description describe(af_array handle, std::string_view name) {
    return OpenHandle(handle, name)->describe();
}

bool isSparse(af_array handle) { return OpenHandle(handle, "in")->sparse() != nullptr; }

ops::Array borrow(af_array handle, std::string_view name) {
    return onActiveDevice(denseArray(handle, name), name);
}

ops::Array borrowInPlace(af_array handle, std::string_view name) {
    ops::Array array = denseArray(handle, name);
    requireSameBackend(name, array.device(), runtime::activeDevice());
    return array;
}

ops::Array borrowUnlessSparse(af_array handle, std::string_view name) {
    ops::Array array;
    if (const OpenHandle open(handle, name); !open->sparse()) {
        array = open->array();
    }
    if (!array) {
        return array;
    }
    return onActiveDevice(std::move(array), name);
}

ops::SparseMatrix borrowSparse(af_array handle, std::string_view name) {
    const auto matrix = OpenHandle(handle, name)->sparse();
    if (!matrix) {
        badArgument(AF_ERR_ARG, name, "a dense array", "a sparse one");
    }
    return {matrix->dims, matrix->format, onActiveDevice(matrix->values, name),
            onActiveDevice(matrix->rows, name), onActiveDevice(matrix->columns, name)};
}

Dims dimsFrom(unsigned count, const dim_t* extents) {
    if (count > maxDims) {
        badArgument(AF_ERR_SIZE, "ndims", count, "at most 4");
    }
    Dims dims;
    for (int dim = 0; dim < static_cast<int>(count); ++dim) {
        requireNotNull("dims", extents);
        dims[dim] = extents[dim];
    }
    requireValid(dims);
    return dims;
}

void give(af_array* out, ops::Array array) {
    requireNotNull("out", out);
    *out = createNoted(Reference(unexposed(std::move(array))));
}

void give(af_array* out, ops::SparseMatrix matrix) {
    requireNotNull("out", out);
    for (ops::Array* part : {&matrix.values, &matrix.rows, &matrix.columns}) {
        *part = unexposed(*part);
    }
    *out = createHandle(Reference(std::move(matrix)));
}

void give(std::initializer_list<Output> outputs) {
    std::vector<af_array> made;
    made.reserve(outputs.size());
    try {
        for (const Output& output : outputs) {
            requireNotNull("out", output.out);
            made.push_back(createHandle(Reference(unexposed(output.array))));
        }
    } catch (...) {
        for (af_array handle : made) {
            releaseHandle(handle, "out");
        }
        throw;
    }
    auto next = made.begin();
    for (const Output& output : outputs) {
        *output.out = *next++;
    }
}

void giveCopyOf(af_array* out, af_array handle, std::string_view name) {
    requireNotNull("out", out);
    Reference copy = *OpenHandle(handle, name);
    *out = createNoted(std::move(copy));
}

void giveSharing(af_array* out, af_array source, ops::Array array, bool isPart) {
    requireNotNull("out", out);
    std::optional<Reference> shared;
    {
        const OpenHandle open(source, "in");
        shared = open->windowOnto(array, isPart || open->isPart());
    }
    if (shared) {
        *out = createNoted(std::move(*shared));
    } else {
        give(out, std::move(array));
    }
}

void giveNumber(double* real, double* imag, const ops::Array& single) {
    requireNotNull("real", real);
    if (isComplex(single.type())) {
        requireNotNull("imag", imag);
    }
    const ops::HostNumber number = ops::fetchNumber(single);
    *real = number.real;
    if (imag != nullptr) {
        *imag = number.imag;
    }
}

char* hostString(std::string_view value) {
    auto* copy = static_cast<char*>(std::malloc(value.size() + 1));
    if (copy == nullptr) {
        throw std::bad_alloc();
    }
    copy[value.copy(copy, value.size())] = '\0';
    return copy;
}

}  // namespace anyfire::api
