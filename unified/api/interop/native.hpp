// Devices by the handles and numbers that their vendors know them by.
#pragma once

#include "runtime/device.hpp"

namespace anyfire::api {

void* nativeHandle(runtime::Device& device, afp_native_kind kind);

int cudaOrdinalOf(runtime::Device& device);

/// Whatever the active backend is. Fails with AF_ERR_ARG if no usable device has this ordinal.
runtime::Device& cudaDeviceWithOrdinal(int ordinal);

}  // namespace anyfire::api
