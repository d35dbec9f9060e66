#include <af/exception.h>
#include <af/util.h>

#include "api/handles.hpp"

using namespace anyfire::api;

void af_get_last_error(char** msg, dim_t* len) {
    dim_t unwanted = 0;
    dim_t& length = len != nullptr ? *len : unwanted;
    length = 0;
    if (msg == nullptr) {
        return;
    }
    *msg = nullptr;
    guard(__func__, [&] {
        const std::string message = takeLastError();
        if (!message.empty() || len == nullptr) {
            *msg = hostString(message);
            length = static_cast<dim_t>(message.size());
        }
    });
}

const char* af_err_to_string(af_err err) {
    switch (err) {
        case AF_SUCCESS: return "Success";
        case AF_ERR_NO_MEM: return "Device out of memory";
        case AF_ERR_DRIVER: return "Driver missing, incompatible or lost";
        case AF_ERR_RUNTIME: return "Runtime error";
        case AF_ERR_INVALID_ARRAY: return "Invalid array";
        case AF_ERR_ARG: return "Invalid input argument";
        case AF_ERR_SIZE: return "Invalid input size";
        case AF_ERR_TYPE: return "Unsupported data type";
        case AF_ERR_DIFF_TYPE: return "Input types differ";
        case AF_ERR_BATCH: return "Batch sizes do not match";
        case AF_ERR_DEVICE: return "Array belongs to another device";
        case AF_ERR_NOT_SUPPORTED: return "Function not supported";
        case AF_ERR_NOT_CONFIGURED: return "Function left out of this build";
        case AF_ERR_NONFREE: return "Function needs non-free algorithms";
        case AF_ERR_NO_DBL: return "Device has no double precision";
        case AF_ERR_NO_GFX: return "Graphics are unavailable";
        case AF_ERR_NO_HALF: return "Device has no half precision";
        case AF_ERR_LOAD_LIB: return "Backend or library could not be loaded";
        case AF_ERR_LOAD_SYM: return "Symbol could not be loaded";
        case AF_ERR_ARR_BKND_MISMATCH: return "Array belongs to another backend";
        case AF_ERR_INTERNAL: return "Internal error";
        default: return "Unknown error";
    }
}

// Messages name the function and the argument instead, so there is no trace to switch.
af_err af_set_enable_stacktrace(int) { return AF_SUCCESS; }
