#pragma once

#include "scene.hpp"
#include "system/files.hpp"

namespace anyfire::test {

/// A scene whose plugins are in its folder "plugins": at first, only the real CPU plugin.
class ScriptedScene : public Scene {
  protected:
    ScriptedScene() {
        link(builtFile("lib/anyfire/libafcpu.so"), "plugins/libafcpu.so");
        set("ANYFIRE_PLUGIN_PATH", path("plugins"));
    }

    /// Installs fixtures/scripted_plugin.cpp as a backend, with drivers d0, d1, ... that behave so.
    void script(const std::string& backend, const Strings& drivers) const {
        if (!system::exists(path(pluginFile(backend)))) {
            copy(fixtureFile("libscripted_plugin.so"), pluginFile(backend));
        }
        remove(pluginFile(backend) + ".d");
        for (size_t i = 0; i < drivers.size(); ++i) {
            write(text("{}.d/d{}", pluginFile(backend), i), drivers[i]);
        }
    }

    /// Where the backend's drivers were started since the last call: "d0 in probe\nd0 in host\n".
    std::string takeStarts(const std::string& backend) const {
        const std::string log = pluginFile(backend) + ".log";
        std::string starts = system::readFile(path(log)).value_or("");
        remove(log);
        return starts;
    }

    /// What the client printed. It must end well.
    std::string said(const Strings& steps) const {
        const Outcome outcome = client(steps);
        EXPECT_TRUE(outcome.succeeded()) << outcome.describeEnd() << "\n" << outcome.errors;
        return outcome.output;
    }

    /// A copy of the tool, the library and the probe, in the folder "prefix". Gives the tool.
    std::string installCopy() {
        copy(builtFile("lib/libaf.so.3"), "prefix/lib/libaf.so.3");
        copy(builtFile("lib/anyfire/probe"), "prefix/lib/anyfire/probe");
        set("LD_LIBRARY_PATH", path("prefix/lib"));
        return copy(builtFile("bin/anyfire"), "prefix/bin/anyfire");
    }

    static std::string pluginFile(const std::string& backend) {
        return text("plugins/libaf{}.so", backend);
    }
};

}  // namespace anyfire::test
