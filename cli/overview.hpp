#pragma once

#include <anyfire.h>

#include <optional>
#include <string>
#include <vector>

namespace anyfire::cli {

/// What `info` and `doctor` report.
struct Overview {
    std::vector<Status> backends;
    /// What a program started here would use, or the error that it would get.
    std::optional<Selection> selection;
    std::string selectionError;
    /// These two are `doctor`'s alone.
    std::optional<Status> machine;
    std::vector<Status> required;
};

}  // namespace anyfire::cli
