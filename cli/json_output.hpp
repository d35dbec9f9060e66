// The schema is in docs/backends.md.
#pragma once

#include "overview.hpp"

namespace anyfire::cli {

void printJson(const Status& status);
void printJson(const Overview& overview);

}  // namespace anyfire::cli
