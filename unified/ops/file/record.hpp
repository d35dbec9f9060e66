// ArrayFire's file of named arrays. Numbers are in the host's byte order, with no padding:
//
//     file    version (1 byte, always 1), count (s32), that many records
//     record  key length (s32), key, length of the rest (s64), type (1 byte), dims (4 s64),
//     elements
#pragma once

#include <string>

#include "common/dims.hpp"
#include "common/type.hpp"

namespace anyfire::ops::file {

inline constexpr char version = 1;
inline constexpr int64_t fileHeaderBytes = 1 + sizeof(int32_t);
inline constexpr int64_t maxKeyBytes = int64_t{1} << 20;
inline constexpr int64_t typeAndDimsBytes = 1 + maxDims * sizeof(int64_t);

struct Record {
    std::string key;
    Type type = f32;
    Dims dims;
    int64_t dataOffset = 0;

    int64_t bytes() const { return dims.elements() * static_cast<int64_t>(sizeOf(type)); }
};

}  // namespace anyfire::ops::file
