#include "api/writes.hpp"

#include "api/handle_table.hpp"
#include "ops/primitives/primitives.hpp"

namespace anyfire::api {

void rebind(af_array handle, ops::Array array) {
    const ops::Array old = denseArray(handle, "in");
    const bool fits = old.dims() == array.dims() && old.type() == array.type() &&
                      &old.device() == &array.device();
    if (old.isExposed() && fits && !isShared(handle)) {
        // The user's pointer must go on showing the array.
        overwrite(handle, std::move(array));
    } else {
        detach(handle, std::move(array));
    }
}

void detach(af_array handle, ops::Array array) {
    Reference other(unexposed(std::move(array)));
    // Swapped, so that the old array is freed after the handle is unlocked.
    std::swap(*OpenHandle(handle, "in"), other);
}

void writeInto(af_array handle, Copies copies,
               const std::function<void(const ops::Array&)>& write) {
    const Reference reference = requireDense(*OpenHandle(handle, "in"), "in");
    constexpr long handleAndThisCopy = 2;
    const bool isAlone = reference.sharers() == handleAndThisCopy;
    // A lone view that must move anyway takes only its own elements along.
    const bool moves = isAlone ? reference.isPart() && reference.otherReaders() > 0 &&
                                     !reference.array().isExposed()
                               : copies == Copies::keepOldValues;
    if (moves) {
        const ops::Array own = ops::copy(reference.array());
        write(own);
        detach(handle, own);
    } else {
        const auto writing = reference.makeWritable();
        write(reference.array());
    }
}

ops::Array independentOf(af_array target, ops::Array source) {
    const ops::Array written = denseArray(target, "in");
    if (!written.isStored() || written.isEmpty() || source.isEmpty() ||
        !ops::reads(source, *written.storage().buffer)) {
        return source;
    }
    // Evaluating also makes the caller's own handle to the source let go of the buffer.
    ops::evaluate(source);
    return source.storage().buffer == written.storage().buffer ? ops::copy(source) : source;
}

void overwrite(af_array handle, ops::Array values) {
    runtime::Device& device = *describe(handle, "out").device;
    if (&values.device() != &device) {
        values = ops::copyTo(device, values);
    }
    values = independentOf(handle, std::move(values));
    writeInto(handle, Copies::seeTheWrite,
              [&](const ops::Array& target) { ops::write(target, values); });
}

bool isShared(af_array handle) { return OpenHandle(handle, "in")->sharers() > 1; }

void giveOrOverwrite(af_array* out, ops::Array result) {
    requireNotNull("out", out);
    if (*out == nullptr) {
        give(out, std::move(result));
        return;
    }
    const Description target = describe(*out, "out");
    if (target.dims != result.dims()) {
        badArgument(AF_ERR_SIZE, "out", toString(target.dims), toString(result.dims()));
    }
    if (target.type != result.type()) {
        badArgument(AF_ERR_TYPE, "out", nameOf(target.type), nameOf(result.type()));
    }
    overwrite(*out, std::move(result));
}

ops::Storage writableStorage(af_array handle) {
    ops::Storage storage;
    writeInto(handle, Copies::keepOldValues,
              [&](const ops::Array& array) { storage = array.storage(); });
    return storage;
}

}  // namespace anyfire::api
