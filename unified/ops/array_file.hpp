// ArrayFire's file of named arrays. Numbers are in the host's byte order, with no padding:
//
//     file    version (1 byte, always 1), count (s32), that many records
//     record  key length (s32), key, length of the rest (s64), type (1 byte), dims (4 s64),
//     elements
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "common/dims.hpp"
#include "common/type.hpp"
#include "system/files.hpp"

namespace anyfire::ops {

struct Record {
    std::string key;
    Type type = f32;
    Dims dims;
    int64_t dataOffset = 0;

    int64_t bytes() const { return dims.elements() * static_cast<int64_t>(sizeOf(type)); }
};

/// Reads records in order, checking each length against the file's own before using it. Whatever is
/// wrong with the file is an AF_ERR_ARG that names it.
class ArrayFileReader {
  public:
    explicit ArrayFileReader(const std::string& path);
    ArrayFileReader(std::string path, system::Descriptor file);

    int count() const { return count_; }
    /// Nothing after the last.
    std::optional<Record> next();
    /// Takes in one more whole record than the file counts, if one follows the last.
    bool adoptUncounted();
    /// Where the last record read ends.
    int64_t end() const { return offset_; }

    void readData(const Record& record, void* data) const;

  private:
    Record readRecord();
    void readAt(int64_t offset, void* data, int64_t bytes) const;
    void requireRoom(int64_t bytes, std::string_view what) const;
    template <class T>
    T take(std::string_view what);
    [[noreturn]] void damaged(std::string_view how) const;

    std::string path_;
    system::Descriptor file_;
    int64_t size_ = 0;
    int64_t offset_ = 0;
    int count_ = 0;
    int recordsRead_ = 0;
};

/// Gives the array's index in the file. If it fails or is cut off, the old arrays are still there.
int saveRecord(const std::string& path, const Record& record, std::string_view data, bool append);

}  // namespace anyfire::ops
