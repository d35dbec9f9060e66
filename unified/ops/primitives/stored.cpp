#include <algorithm>
#include <vector>

#include "graph/walk.hpp"
#include "ops/primitives/nodes.hpp"
#include "plan/evaluate.hpp"
#include "runtime/selection.hpp"

namespace anyfire::ops {
namespace {

size_t bytesOf(const Array& array) { return static_cast<size_t>(array.node()->bytes()); }

size_t byteOffsetOf(const Array& array) { return array.storage().offset * sizeOf(array.type()); }

Array allocateOn(runtime::Device& device, const Dims& dims, Type type) {
    requireSupported(device, dims, type);
    if (dims.elements() == 0) {
        return emptyArray(device, dims, type);
    }
    return fromStorage({plan::allocate(device, dims, type), 0, dims.denseStrides()}, dims, type);
}

Array uploadTo(runtime::Device& device, const void* host, const Dims& dims, Type type) {
    Array array = allocateOn(device, dims, type);
    if (!array.isEmpty()) {
        device.check(device.plugin().copy_to_device(
            device.handle(), array.storage().buffer->memory(), 0, host, bytesOf(array)));
    }
    return array;
}

/// A view that leaves all of a stored array in its order can share the buffer.
void storeIfOnlyReshaped(const Array& array) {
    const Array source = lazyOperand(array, graph::Kind::view, 0);
    if (!source || !array.node()->layout->isIdentity() || source.elements() != array.elements()) {
        return;
    }
    if (source.isStored() && source.storage().isDense(source.dims()) && !source.isExposed()) {
        array.node()->publish(
            {source.storage().buffer, source.storage().offset, array.dims().denseStrides()});
    }
}

}  // namespace

Array allocate(const Dims& dims, Type type) {
    return allocateOn(runtime::activeDevice(), dims, type);
}

Array upload(const void* host, const Dims& dims, Type type) {
    return uploadTo(runtime::activeDevice(), host, dims, type);
}

void download(const Array& array, void* host) {
    if (array.isEmpty()) {
        return;
    }
    const Array source = dense(array);
    runtime::Device& device = array.device();
    device.check(device.plugin().copy_to_host(device.handle(), host,
                                              source.storage().buffer->memory(),
                                              byteOffsetOf(source), bytesOf(source)));
}

Array fromStorage(Storage storage, const Dims& dims, Type type) {
    runtime::Device& device = storage.buffer ? storage.buffer->device() : runtime::activeDevice();
    return Array(std::make_shared<graph::Node>(type, dims, device, std::move(storage)));
}

void evaluate(std::span<const Array> arrays) {
    if (arrays.size() == 1) {
        evaluate(arrays.front());
        return;
    }
    std::vector<const graph::NodePtr*> roots;
    roots.reserve(arrays.size());
    for (const Array& array : arrays) {
        storeIfOnlyReshaped(array);
        roots.push_back(&array.node());
    }
    plan::evaluate(roots);
}

const Array& evaluate(const Array& array) {
    storeIfOnlyReshaped(array);
    plan::evaluate(array.node());
    return array;
}

void evaluatePending() { plan::evaluatePending(); }

Storage locate(const Array& array) {
    if (std::optional<Storage> resolved = graph::resolveViews(array.node())) {
        return *std::move(resolved);
    }
    return evaluate(array).storage();
}

Array dense(const Array& array) {
    if (!array.isStored()) {
        std::optional<Storage> resolved = graph::resolveViews(array.node());
        if (resolved && resolved->isDense(array.dims())) {
            return fromStorage(*std::move(resolved), array.dims(), array.type());
        }
    }
    return evaluate(array).storage().isDense(array.dims()) ? array : copy(array);
}

Array copy(const Array& array) {
    runtime::Device& device = array.device();
    const bool isOneBlock =
        !array.isEmpty() && array.isStored() && array.storage().isDense(array.dims());
    // On the CPU a program is the faster copy, since it uses every core.
    if (!isOneBlock || device.backend() == AF_BACKEND_CPU) {
        return Draft(graph::Kind::cast, array.type(), array.dims(), array).run();
    }
    Array result = allocateOn(device, array.dims(), array.type());
    device.check(device.plugin().copy_on_device(device.handle(), result.storage().buffer->memory(),
                                                0, array.storage().buffer->memory(),
                                                byteOffsetOf(array), bytesOf(array)));
    return result;
}

Array copyTo(runtime::Device& device, const Array& array) {
    if (&device == &array.device()) {
        return copy(array);
    }
    if (array.isEmpty()) {
        return allocateOn(device, array.dims(), array.type());
    }
    // The CPU plugin's memory is the host's.
    if (device.backend() == AF_BACKEND_CPU) {
        Array result = allocateOn(device, array.dims(), array.type());
        download(array, result.storage().buffer->memory());
        return result;
    }
    if (array.device().backend() == AF_BACKEND_CPU) {
        const Array source = dense(array);
        const auto* bytes = static_cast<const std::byte*>(source.storage().buffer->memory());
        return uploadTo(device, bytes + byteOffsetOf(source), array.dims(), array.type());
    }
    const auto staging = std::make_unique_for_overwrite<std::byte[]>(bytesOf(array));
    download(array, staging.get());
    return uploadTo(device, staging.get(), array.dims(), array.type());
}

bool isUnshared(const Array& array) {
    return array.isStored() && array.node().use_count() == 1 &&
           array.storage().buffer.use_count() <= 1;
}

bool reads(const Array& array, const runtime::Buffer& buffer) {
    const auto isIn = [&](const graph::NodePtr& node) {
        return node->isStored() && node->storage().buffer.get() == &buffer;
    };
    if (array.isStored()) {
        return isIn(array.node());
    }
    const std::vector<graph::NodePtr> nodes = graph::nodesUnder(array.node());
    return std::any_of(nodes.begin(), nodes.end(), isIn);
}

}  // namespace anyfire::ops
