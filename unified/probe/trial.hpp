#pragma once

#include <anyfire/plugin.h>

#include <string>

#include "loader/report.hpp"

namespace anyfire::probe {

/// Opens the device, compiles and runs a small kernel, and checks its result. If that fails, the
/// sink has had a blocker. Nothing is released: the process is about to end.
bool tryDevice(const afp_plugin& plugin, int index, const std::string& name,
               const loader::RecordSink& sink);

}  // namespace anyfire::probe
