// Kernels that move elements without looking at them. Each touches exactly the lanes it is given.
#pragma once

#include <cstddef>
#include <cstdint>

namespace anyfire::cpu {

/// Lanes' distances from a base, in elements. A lane whose flag is false has none.
struct Indices {
    const void* data;
    bool wide;                       ///< s64 rather than s32
    const uint8_t* flags = nullptr;  ///< null where all are true
};

/// The kernels for one element size. Strides count elements.
struct Movers {
    void (*read)(void* tile, const void* source, int64_t stride, size_t lanes);
    /// Lanes whose flag is false are zero, and their memory is not read.
    void (*readWhere)(void* tile, const void* source, int64_t stride, const uint8_t* flags,
                      size_t lanes);
    void (*write)(void* target, int64_t stride, const void* tile, size_t lanes);
    void (*gather)(void* tile, const void* base, const Indices& indices, size_t lanes);
    void (*scatter)(void* base, const Indices& indices, const void* tile, size_t lanes);
    /// Packs the flagged lanes and gives their number. It may write a vector's worth past them.
    size_t (*compress)(void* target, const void* tile, const uint8_t* flags, size_t lanes);
    /// target[column * targetStride + row] = source[row * sourceStride + column]
    void (*transpose)(void* target, int64_t targetStride, const void* source, int64_t sourceStride,
                      size_t rows, size_t columns);
    /// Fills the tile with each of the source's elements in turn, `times` times.
    void (*repeat)(void* tile, const void* source, size_t times, size_t lanes);
    /// For s32 and s64: tile[lane] = start + lane * stride, or start + table[lane] if there is one.
    void (*count)(void* tile, int64_t start, int64_t stride, const int64_t* table, size_t lanes);
};

const Movers& movers(size_t elementBytes);

struct ByteKernels {
    size_t (*countTrue)(const uint8_t* flags, size_t lanes);
    /// memcpy that goes past the caches. Other threads see it only after finishStreaming().
    void (*stream)(void* target, const void* source, size_t bytes);
    void (*finishStreaming)();
};

const ByteKernels& byteKernels();

}  // namespace anyfire::cpu
