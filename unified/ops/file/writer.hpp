#pragma once

#include <string>
#include <string_view>

#include "ops/file/record.hpp"

namespace anyfire::ops::file {

/// Gives the array's index in the file. If it fails or is cut off, the old arrays are still there.
int save(const std::string& path, const Record& record, std::string_view data, bool append);

}  // namespace anyfire::ops::file
