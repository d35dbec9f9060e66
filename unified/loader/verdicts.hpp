// What the probe found is remembered on disk, so that a program's next start needs none.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "loader/report.hpp"

namespace anyfire::loader {

/// The report, if nothing that it depended on has changed.
std::optional<Report> recallVerdict(const std::string& plugin);

/// Keeps a good report, and for a minute one in which a driver died. Any other failure is quick to
/// find again, and erases what was kept.
void rememberVerdict(const std::string& plugin, const Report& report);

void forgetVerdict(const std::string& plugin);

/// The bytes of a verdict's file, and the way back. `now` counts seconds since the machine started.
std::string encodeVerdict(const std::string& key, const Report& report, int64_t now);
std::optional<Report> decodeVerdict(std::string_view bytes, const std::string& key, int64_t now);

}  // namespace anyfire::loader
