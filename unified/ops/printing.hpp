// Arrays as text, in ArrayFire's layout, which programs parse and compare.
#pragma once

#include <string>

#include "ops/sparse/matrix.hpp"

namespace anyfire::ops {

struct PrintFormat {
    int precision = 4;
    /// A line of text for each row, or else for each column.
    bool byRows = true;
};

std::string toText(std::string_view label, const Array& array, PrintFormat format);
std::string toText(std::string_view label, const SparseMatrix& matrix, PrintFormat format);

}  // namespace anyfire::ops
