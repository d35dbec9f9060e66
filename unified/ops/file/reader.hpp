#pragma once

#include <string>
#include <string_view>

#include "ops/file/access.hpp"
#include "ops/file/contents.hpp"

namespace anyfire::ops::file {

/// Walks no further than it is asked to, and checks each length against the file's own before
/// using it.
class Reader {
  public:
    explicit Reader(const std::string& path);
    Reader(std::string path, Descriptor file);
    ~Reader();

    int count() const { return count_; }
    /// `index` is below count(). The record stays valid until the next call of this.
    const Record& at(int index);
    /// Of the first record with this key, or -1.
    int indexOf(const std::string& key);
    void readData(const Record& record, void* data) const;

    /// Those that the file counts, and any whole ones that an interrupted append left after them.
    Contents wholeRecords() &&;

  private:
    void addNextRecord();
    void readAt(int64_t offset, void* data, int64_t bytes) const;
    void requireRoom(int64_t bytes, std::string_view what) const;
    template <class T>
    T take(std::string_view what);
    [[noreturn]] void damaged(std::string_view how) const;

    std::string path_;
    Descriptor file_;
    struct stat status_;
    int64_t offset_ = 0;
    int count_ = 0;
    Contents contents_;
};

}  // namespace anyfire::ops::file
