#pragma once

#include "overview.hpp"

namespace anyfire::cli {

enum class Subject { Backend, Library };

void printStatus(const Status& status, Subject subject, bool verbose);
void printOverview(const Overview& overview, bool verbose);

}  // namespace anyfire::cli
