// A record is found only by walking those before it. So that a loop of appends or reads does not
// take quadratic time, the walks through the last few long files are kept.
#pragma once

#include <sys/stat.h>

#include <vector>

#include "ops/file/record.hpp"

namespace anyfire::ops::file {

/// A file's first records.
struct Contents {
    std::vector<Record> records;
    /// Where the last of them ends.
    int64_t end = 0;
};

void remember(const struct stat& file, Contents contents);

/// Takes back what was remembered, unless the file has changed since; else there are no records.
Contents recall(const struct stat& file);

}  // namespace anyfire::ops::file
