// Loading a plugin and talking to it, in this process: the front and the probe both do so.
#pragma once

#include <anyfire/plugin.h>

#include <optional>
#include <string>

#include "loader/report.hpp"

namespace anyfire::loader {

Finding abiMismatch(const std::string& path, const std::string& detail);

/// A copy of its table, in which slots newer than the plugin are null. The plugin stays loaded. On
/// failure the sink gets a load error or a blocker.
std::optional<afp_plugin> loadPlugin(const std::string& path, const RecordSink& sink);

/// Gives the sink the drivers that contact would start, and whatever would outdate that list.
void survey(const afp_plugin& plugin, const RecordSink& sink);

/// Starts the drivers. If it fails, the sink has had a blocker.
bool contact(const afp_plugin& plugin, afp_open_depth depth, const Strings& avoided,
             const RecordSink& sink);

/// A call into a plugin that says whether it succeeded, and reports why not.
using ReportingCall = std::function<bool(const afp_report&)>;

/// Runs it, and sees to it that a failure gives the sink a blocker.
bool explained(const afp_plugin& plugin, const RecordSink& sink, const ReportingCall& call);

}  // namespace anyfire::loader
