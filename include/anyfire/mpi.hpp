// Arrays between MPI ranks. This header is all there is to it: it is compiled against your own MPI,
// and libaf links none. Errors are thrown as af::exception.
#ifndef ANYFIRE_MPI_HPP
#define ANYFIRE_MPI_HPP

#include <arrayfire.h>
#include <mpi.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <anyfire/check.hpp>
#include <string>
#include <vector>

namespace anyfire {
namespace mpi {
namespace detail {

/// MPI counts with an int, so long arrays go in parts of this many numbers.
constexpr size_t longestMessage = size_t{1} << 30;

inline void check(int code) {
    if (code != MPI_SUCCESS) {
        char message[MPI_MAX_ERROR_STRING] = "";
        int length = 0;
        MPI_Error_string(code, message, &length);
        throw af::exception(AF_ERR_RUNTIME, ("MPI: " + std::string(message)).c_str());
    }
}

/// Whether the MPI tool interface has this control variable, and it is not zero.
inline bool isSwitchedOn(const char* variable) {
    int level = MPI_THREAD_SINGLE;
    check(MPI_Query_thread(&level));  // Open MPI makes the level given next the program's own.
    if (MPI_T_init_thread(level, &level) != MPI_SUCCESS) {
        return false;
    }
    int index = 0;
    int count = 0;
    MPI_T_cvar_handle handle = MPI_T_CVAR_HANDLE_NULL;
    long long value = 0;  // Wide enough for a bool or any integer.
    if (MPI_T_cvar_get_index(variable, &index) == MPI_SUCCESS &&
        MPI_T_cvar_handle_alloc(index, nullptr, &handle, &count) == MPI_SUCCESS) {
        MPI_T_cvar_read(handle, &value);
        MPI_T_cvar_handle_free(&handle);
    }
    MPI_T_finalize();
    return value != 0;
}

inline bool takesCudaMemory() {
#if defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT && OMPI_MAJOR_VERSION < 5
    // Its MPIX_Query_cuda_support says yes even where support is switched off, as in conda-forge's.
    static const bool isOn = isSwitchedOn("opal_cuda_support");
    return isOn;
#elif (defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT) || \
    defined(MPIX_GPU_SUPPORT_CUDA)
    return MPIX_Query_cuda_support() == 1;
#else
    return false;
#endif
}

}  // namespace detail

/// Whether MPI can use the active backend's memory directly. If not, arrays pass through the host.
/// Like all else here, it is called after MPI_Init.
inline bool usesDeviceMemory() {
    const af_backend backend = af::getActiveBackend();
    return backend == AF_BACKEND_CPU || (backend == AF_BACKEND_CUDA && detail::takesCudaMemory());
}

namespace detail {

/// Calls send(first, count) for each part, and once even if there is nothing to send.
template <class Send>
void inParts(size_t total, const Send& send) {
    size_t first = 0;
    do {
        const size_t count = std::min(total - first, size_t{longestMessage});
        send(first, static_cast<int>(count));
        first += count;
    } while (first < total);
}

/// An array's values where MPI can read and write them. The array itself never changes.
class Message {
  public:
    explicit Message(const af::array& array)
        : array_(array), direct_(usesDeviceMemory() && !array.isempty()) {
        if (direct_) {
            anyfire::detail::check(af_get_device_ptr(&data_, array_.get()));
            af::sync();
        } else if (!array.isempty()) {
            host_.resize(array.bytes());
            data_ = host_.data();
            array.host(data_);
        }
    }
    Message(const Message&) = delete;
    Message& operator=(const Message&) = delete;
    ~Message() {
        if (direct_) {
            af_unlock_array(array_.get());
        }
    }

    char* at(size_t offset) const { return static_cast<char*>(data_) + offset; }

    /// What MPI left there.
    af::array finish() {
        if (direct_) {
            direct_ = false;
            array_.unlock();
        } else if (!host_.empty()) {
            array_ = af::array(array_.dims(), array_.type());
            array_.write(host_.data(), host_.size());
        }
        return array_;
    }

  private:
    af::array array_;
    bool direct_;
    void* data_ = nullptr;
    std::vector<char> host_;
};

/// For a complex type, that of its parts.
inline MPI_Datatype numberType(af::dtype type) {
    switch (type) {
        case f32:
        case c32: return MPI_FLOAT;
        case f64:
        case c64: return MPI_DOUBLE;
        case b8:
        case s8: return MPI_INT8_T;
        case u8: return MPI_UINT8_T;
        case s16: return MPI_INT16_T;
        case u16: return MPI_UINT16_T;
        case s32: return MPI_INT32_T;
        case u32: return MPI_UINT32_T;
        case s64: return MPI_INT64_T;
        case u64: return MPI_UINT64_T;
        default: return MPI_DATATYPE_NULL;
    }
}

}  // namespace detail

/// Spreads each machine's ranks over the active backend's devices, and gives this rank's. Every
/// rank calls it, before it makes any array.
inline int bindToLocalDevice(MPI_Comm comm = MPI_COMM_WORLD) {
    MPI_Comm machine = MPI_COMM_NULL;
    detail::check(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine));
    int localRank = 0;
    MPI_Comm_rank(machine, &localRank);
    MPI_Comm_free(&machine);
    const int device = localRank % std::max(af::getDeviceCount(), 1);
    af::setDevice(device);
    return device;
}

/// Combines the ranks' arrays, which have one shape and type, element by element. Complex arrays
/// can only be summed.
inline af::array allReduce(const af::array& array, MPI_Op op = MPI_SUM,
                           MPI_Comm comm = MPI_COMM_WORLD) {
    if (array.type() == f16) {
        return allReduce(array.as(f32), op, comm).as(f16);
    }
    if (array.iscomplex() && op != MPI_SUM) {
        throw af::exception(AF_ERR_TYPE,
                            "allReduce: argument 'op': wanted MPI_SUM for a complex array");
    }
    const size_t size = af::getSizeOf(array.type()) / (array.iscomplex() ? 2 : 1);
    detail::Message message(array);
    detail::inParts(array.bytes() / size, [&](size_t first, int count) {
        detail::check(MPI_Allreduce(MPI_IN_PLACE, message.at(first * size), count,
                                    detail::numberType(array.type()), op, comm));
    });
    return message.finish();
}

/// Sends `array` to the rank `destination`, and gives the array of the same shape and type that
/// `source` sends. Either may be MPI_PROC_NULL, from which come zeros.
inline af::array exchange(const af::array& array, int destination, int source,
                          MPI_Comm comm = MPI_COMM_WORLD, int tag = 0) {
    const detail::Message outgoing(array);
    detail::Message incoming(af::constant(0, array.dims(), array.type()));
    detail::inParts(array.bytes(), [&](size_t first, int count) {
        MPI_Status status;
        detail::check(MPI_Sendrecv(outgoing.at(first), count, MPI_BYTE, destination, tag,
                                   incoming.at(first), count, MPI_BYTE, source, tag, comm,
                                   &status));
        int received = 0;
        detail::check(MPI_Get_count(&status, MPI_BYTE, &received));
        if (source != MPI_PROC_NULL && received != count) {
            const std::string message = "exchange: got " + std::to_string(first + received) +
                                        " bytes from rank " + std::to_string(source) + ", wanted " +
                                        std::to_string(array.bytes());
            throw af::exception(AF_ERR_SIZE, message.c_str());
        }
    });
    return incoming.finish();
}

}  // namespace mpi
}  // namespace anyfire

#endif
