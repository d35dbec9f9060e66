// Finds a plugin's file and vets it, without running any of it.
#pragma once

#include <string>

#include "loader/report.hpp"

namespace anyfire::loader {

struct PluginFile {
    std::string path;  ///< empty if there is none
    std::optional<Finding> obstacle;
    Strings notes;
};

PluginFile findPlugin(const std::string& name);

/// The names of the plugins in the folders that are searched.
Strings installedPlugins();

}  // namespace anyfire::loader
