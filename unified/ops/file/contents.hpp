// A record is found only by walking those before it. So that a loop of appends or reads does not
// take quadratic time, the walks through the last few long files are kept.
#pragma once

#include <sys/stat.h>

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "ops/file/record.hpp"

namespace anyfire::ops::file {

/// A file's first records.
class Contents {
  public:
    /// `record` follows the last in the file.
    void add(Record record);

    int count() const { return static_cast<int>(records_.size()); }
    const Record& at(int index) const { return records_[index]; }
    /// Of the first with this key.
    std::optional<int> indexOf(const std::string& key) const;
    /// Where the next would start.
    int64_t end() const;
    /// Roughly what they take in memory.
    size_t footprint() const { return footprint_; }

  private:
    std::vector<Record> records_;
    std::unordered_map<std::string, int> firstWithKey_;
    size_t footprint_ = 0;
};

void remember(const struct stat& file, Contents contents);

/// Takes back what was remembered, unless the file has changed since; else there are no records.
Contents recall(const struct stat& file);

}  // namespace anyfire::ops::file
