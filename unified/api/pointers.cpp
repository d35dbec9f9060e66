// Where an array's elements lie: device pointers in and out, locks, strides.
#include <af/device.h>
#include <af/internal.h>
#include <pthread.h>

#include "api/handle_table.hpp"
#include "api/writes.hpp"
#include "ops/primitives/primitives.hpp"
#include "runtime/memory_manager.hpp"
#include "runtime/selection.hpp"
#include "runtime/user_memory.hpp"

using namespace anyfire;
using namespace anyfire::api;
using ops::Array;
using ops::Storage;

namespace {

using Stripes = std::array<std::mutex, 64>;
Stripes stripes;
// A child lacks the threads that held them.
[[maybe_unused]] const int forkHandler =
    pthread_atfork(nullptr, nullptr, [] { new (&stripes) Stripes; });

/// Threads that ask for one array's pointer at once must all get the same.
std::mutex& exposureMutex(af_array handle) {
    return stripes[reinterpret_cast<uintptr_t>(handle) % stripes.size()];
}

/// Locks the array's buffer, after moving it away from whatever must not see the user's stores.
afp_memory expose(af_array handle, Copies copies) {
    writeInto(handle, copies, [](const Array&) {});
    const runtime::BufferPtr buffer = borrowInPlace(handle, "arr").storage().buffer;
    if (!buffer) {
        return nullptr;
    }
    runtime::lock(buffer);
    return buffer->memory();
}

/// A lazy array will be dense.
Storage storageOf(af_array handle) {
    const Array array = borrowInPlace(handle, "arr");
    return array.isStored() ? array.storage() : Storage{nullptr, 0, array.dims().denseStrides()};
}

af_err lockArray(const char* function, af_array arr) {
    return guard(function, [&] {
        borrowInPlace(arr, "arr");
        const std::lock_guard lock(exposureMutex(arr));
        expose(arr, Copies::seeTheWrite);
    });
}

af_err unlockArray(const char* function, af_array arr) {
    return guard(function, [&] {
        if (const runtime::BufferPtr buffer = storageOf(arr).buffer) {
            runtime::unlock(buffer);
        }
    });
}

/// How many elements a buffer needs for this layout.
int64_t elementsNeeded(const Dims& dims, const Strides& strides, int64_t offset) {
    int64_t reach = offset + 1;
    for (int dim = 0; dim < maxDims; ++dim) {
        if (dims[dim] > 1 && strides[dim] > (maxElements - reach) / (dims[dim] - 1)) {
            badArgument(AF_ERR_SIZE, "strides", strides[dim], "a span of at most 2^56 elements");
        }
        reach += (dims[dim] - 1) * strides[dim];
    }
    return reach;
}

void giveOver(af_array* out, const void* data, af_source location, const Dims& dims, Type type,
              const Strides& strides, int64_t offset) {
    requireNotNull("arr", out);
    const Array none = ops::allocate(Dims(0), type);  // Checks the type for this device.
    if (dims.elements() == 0) {
        give(out, ops::reshape(none, dims));
        return;
    }
    requireNotNull("data", data);
    const int64_t reach = elementsNeeded(dims, strides, offset);
    const runtime::BufferPtr buffer =
        location == afHost
            ? ops::upload(data, Dims(reach), type).storage().buffer
            : runtime::adopt(none.device(), const_cast<void*>(data), reach * sizeOf(type));
    // Not give(), which would copy an exposed buffer.
    *out = createHandle(Reference(ops::fromStorage({buffer, offset, strides}, dims, type)));
}

}  // namespace

af_err af_device_array(af_array* arr, void* data, unsigned ndims, const dim_t* dims,
                       af_dtype type) {
    return guard(__func__, [&] {
        const Dims shape = dimsFrom(ndims, dims);
        giveOver(arr, data, afDevice, shape, type, shape.denseStrides(), 0);
    });
}

af_err af_create_strided_array(af_array* arr, const void* data, dim_t offset, unsigned ndims,
                               const dim_t* dims, const dim_t* strides, af_dtype type,
                               af_source location) {
    return guard(__func__, [&] {
        requireInRange("offset", offset, 0, maxElements - 1);
        requireInRange("ndims", ndims, 1, maxDims);
        requireInRange("location", location, afDevice, afHost);
        requireNotNull("strides", strides);
        const Dims shape = dimsFrom(ndims, dims);
        Strides steps{};
        for (int dim = 0; dim < maxDims; ++dim) {
            if (dim < static_cast<int>(ndims)) {
                requireInRange("strides", strides[dim], 1, maxElements);
                steps[dim] = strides[dim];
            } else if (__builtin_mul_overflow(steps[dim - 1], shape[dim - 1], &steps[dim])) {
                badArgument(AF_ERR_SIZE, "strides", steps[dim - 1], "at most 2^56 elements in all");
            }
        }
        giveOver(arr, data, location, shape, type, steps, offset);
    });
}

af_err af_get_device_ptr(void** ptr, af_array arr) {
    return guard(__func__, [&] {
        requireNotNull("ptr", ptr);
        const std::lock_guard lock(exposureMutex(arr));
        {
            const Array array = ops::evaluate(borrowInPlace(arr, "arr"));
            if (!startsBufferDensely(array.storage(), array.dims())) {
                detach(arr, ops::copy(array));
            }
        }
        *ptr = expose(arr, Copies::keepOldValues);
    });
}

af_err af_lock_array(af_array arr) { return lockArray(__func__, arr); }
af_err af_lock_device_ptr(af_array arr) { return lockArray(__func__, arr); }
af_err af_unlock_array(af_array arr) { return unlockArray(__func__, arr); }
af_err af_unlock_device_ptr(af_array arr) { return unlockArray(__func__, arr); }

af_err af_is_locked_array(bool* locked, af_array arr) {
    return guard(__func__, [&] {
        const runtime::BufferPtr buffer = storageOf(arr).buffer;
        giveValue(locked, "locked", buffer && runtime::isLocked(*buffer));
    });
}

af_err af_get_raw_ptr(void** ptr, af_array arr) {
    return guard(__func__, [&] {
        const Storage storage = ops::evaluate(borrowInPlace(arr, "arr")).storage();
        if (storage.buffer) {
            runtime::noteShown(storage.buffer);
        }
        giveValue(ptr, "ptr", storage.pointer().memory);
    });
}

af_err af_get_strides(dim_t* s0, dim_t* s1, dim_t* s2, dim_t* s3, af_array arr) {
    return guard(__func__, [&] {
        const Strides strides = storageOf(arr).strides;
        giveValue(s0, "s0", strides[0]);
        giveValue(s1, "s1", strides[1]);
        giveValue(s2, "s2", strides[2]);
        giveValue(s3, "s3", strides[3]);
    });
}

af_err af_get_offset(dim_t* offset, af_array arr) {
    return guard(__func__, [&] { giveValue(offset, "offset", storageOf(arr).offset); });
}

af_err af_get_allocated_bytes(size_t* bytes, af_array arr) {
    return guard(__func__, [&] {
        const runtime::BufferPtr buffer = storageOf(arr).buffer;
        giveValue(bytes, "bytes", buffer ? buffer->bytes() : 0);
        if (const auto* manager = buffer ? runtime::managerBehind(buffer->owner()) : nullptr) {
            manager->call("allocated", manager->callbacks.allocated, bytes, buffer->memory());
        }
    });
}

af_err af_is_linear(bool* result, af_array arr) {
    return guard(__func__, [&] {
        giveValue(result, "result", storageOf(arr).isDense(describe(arr, "arr").dims));
    });
}

af_err af_is_owner(bool* result, af_array arr) {
    return guard(__func__, [&] { giveValue(result, "result", !OpenHandle(arr, "arr")->isPart()); });
}
