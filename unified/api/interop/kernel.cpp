#include <anyfire/kernel.h>

#include <algorithm>
#include <vector>

#include "api/writes.hpp"
#include "ops/primitives/primitives.hpp"
#include "runtime/selection.hpp"

using namespace anyfire;

namespace {

constexpr int64_t maxValueBytes = 1024;

std::string nameAt(size_t index) { return text("arguments[{}]", index); }

void checkArgument(const anyfire_argument& argument, const std::string& name,
                   runtime::Device& device) {
    requireInRange(name + ".kind", argument.kind, ANYFIRE_ARGUMENT_VALUE, ANYFIRE_ARGUMENT_WRITE);
    if (argument.kind == ANYFIRE_ARGUMENT_VALUE) {
        requireNotNull(name + ".value", argument.value);
        requireInRange(name + ".size", static_cast<int64_t>(argument.size), 1, maxValueBytes);
    } else if (&api::borrowInPlace(argument.array, name).device() != &device &&
               argument.kind == ANYFIRE_ARGUMENT_WRITE) {
        badArgument(AF_ERR_DEVICE, name, "an array of another device", "one of the active device");
    }
}

runtime::BufferPtr bufferToWrite(af_array handle, const std::string& name) {
    const Dims dims = api::describe(handle, name).dims;
    if (dims.elements() == 0) {
        return nullptr;
    }
    if (const ops::Storage storage = api::writableStorage(handle);
        api::startsBufferDensely(storage, dims)) {
        return storage.buffer;
    }
    const ops::Array copy = ops::copy(api::borrow(handle, name));
    api::detach(handle, copy);
    return copy.storage().buffer;
}

runtime::BufferPtr bufferToRead(af_array handle, const std::string& name) {
    const ops::Array array = ops::dense(api::borrow(handle, name));
    return (array.storage().offset == 0 ? array : ops::copy(array)).storage().buffer;
}

/// Written arrays go first, since that may move them. A handle given twice has one buffer.
std::vector<runtime::BufferPtr> buffersOf(std::span<const anyfire_argument> arguments) {
    std::vector<runtime::BufferPtr> buffers(arguments.size());
    for (const int kind : {ANYFIRE_ARGUMENT_WRITE, ANYFIRE_ARGUMENT_READ}) {
        for (size_t index = 0; index < arguments.size(); ++index) {
            const anyfire_argument& argument = arguments[index];
            if (argument.kind != kind) {
                continue;
            }
            const size_t first =
                std::find_if(arguments.begin(), arguments.end(),
                             [&](const auto& other) {
                                 return other.kind == kind && other.array == argument.array;
                             }) -
                arguments.begin();
            const auto find = kind == ANYFIRE_ARGUMENT_WRITE ? bufferToWrite : bufferToRead;
            buffers[index] = first < index ? buffers[first] : find(argument.array, nameAt(index));
        }
    }
    return buffers;
}

void launch(const char* source, const char* entry, const anyfire_grid& grid,
            std::span<const anyfire_argument> arguments) {
    runtime::Device& device = runtime::activeDevice();
    if (device.plugin().launch_source == nullptr) {
        fail(AF_ERR_NOT_SUPPORTED, text("the {} backend runs no kernel source; cuda and opencl do",
                                        device.plugin().name));
    }
    for (size_t index = 0; index < arguments.size(); ++index) {
        checkArgument(arguments[index], nameAt(index), device);
    }
    afp_source_launch request{.source = source, .entry = entry};
    for (int axis = 0; axis < 3; ++axis) {
        requireInRange(text("grid.group_size[{}]", axis), grid.group_size[axis], 1, 1 << 16);
        request.groups[axis] = grid.groups[axis];
        request.group_size[axis] = grid.group_size[axis];
    }
    if (std::count(std::begin(grid.groups), std::end(grid.groups), 0u) != 0) {
        return;
    }

    const std::vector<runtime::BufferPtr> buffers = buffersOf(arguments);
    std::vector<afp_source_argument> plain(arguments.size());
    for (size_t index = 0; index < arguments.size(); ++index) {
        if (arguments[index].kind == ANYFIRE_ARGUMENT_VALUE) {
            plain[index] = {.value = arguments[index].value, .size = arguments[index].size};
        } else if (buffers[index]) {
            plain[index] = {.memory = buffers[index]->memory()};
        }
    }
    request.arguments = plain.data();
    request.argument_count = static_cast<uint32_t>(plain.size());
    const afp_result result = device.plugin().launch_source(device.handle(), &request);
    if (result == AFP_FAILED) {
        fail(AF_ERR_RUNTIME, device.plugin().last_error());
    }
    device.check(result);
}

}  // namespace

af_err anyfire_launch(const char* source, const char* entry, const anyfire_grid* grid,
                      const anyfire_argument* arguments, unsigned count, char** error) {
    if (error != nullptr) {
        *error = nullptr;
    }
    return api::guard(__func__, [&] {
        try {
            requireNotNull("source", source);
            requireNotNull("entry", entry);
            requireNotNull("grid", grid);
            requireInRange("count", count, 0, ANYFIRE_MAX_KERNEL_ARGUMENTS);
            if (count != 0) {
                requireNotNull("arguments", arguments);
            }
            launch(source, entry, *grid, {arguments, count});
        } catch (const Error& failure) {
            if (error != nullptr) {
                *error = api::hostString(text("anyfire_launch: {}", failure.what()));
            }
            throw;
        }
    });
}
