#include "scene.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "system/environment.hpp"
#include "system/files.hpp"

namespace anyfire::test {

namespace fs = std::filesystem;

std::string sourceFile(const std::string& relative) { return SOURCE_DIRECTORY "/" + relative; }
std::string builtFile(const std::string& relative) { return BUILD_DIRECTORY "/" + relative; }
std::string fixtureFile(const std::string& name) { return FIXTURE_DIRECTORY "/" + name; }

Scene::Scene() : folder_(system::realPath(testing::TempDir()) + "/anyfire-scene-XXXXXX") {
    EXPECT_NE(mkdtemp(folder_.data()), nullptr);
    chmod(folder_.c_str(), 0755);
    umask(S_IWGRP | S_IWOTH);  // What others can write to is not loaded.
    makeFolder("work");
    set("PATH", "/usr/bin:/bin");
    set("HOME", makeFolder("home"));
    set("ANYFIRE_SYSTEM_ROOT", makeFolder("root"));
    for (const char* name : {"ASAN_OPTIONS", "LSAN_OPTIONS", "TSAN_OPTIONS", "UBSAN_OPTIONS"}) {
        if (const auto value = system::rawVariable(name)) {
            set(name, *value);
        }
    }
}

Scene::~Scene() {
    run({"chmod", "-R", "u+rwX", folder_});
    std::error_code ignored;
    fs::remove_all(folder_, ignored);
}

std::string Scene::path(const std::string& relative) const { return fs::path(folder_) / relative; }

std::string Scene::makeFolder(const std::string& relative) const {
    fs::create_directories(path(relative));
    return path(relative);
}

std::string Scene::write(const std::string& relative, const std::string& bytes, int mode) const {
    makeFolder(system::parentOf(relative));
    EXPECT_EQ(system::replaceFile(path(relative), bytes), 0) << relative;
    chmod(path(relative).c_str(), mode);
    return path(relative);
}

std::string Scene::copy(const std::string& source, const std::string& relative) const {
    makeFolder(system::parentOf(relative));
    remove(relative);
    fs::copy_file(path(source), path(relative));
    return path(relative);
}

std::string Scene::link(const std::string& target, const std::string& relative) const {
    makeFolder(system::parentOf(relative));
    remove(relative);
    fs::create_symlink(target, path(relative));
    return path(relative);
}

void Scene::remove(const std::string& relative) const { fs::remove_all(path(relative)); }

std::string Scene::buildLibrary(const std::string& relative, const std::string& source,
                                const Strings& flags) const {
    makeFolder(system::parentOf(relative));
    Strings arguments = {C_COMPILER,
                         "-shared",
                         "-fPIC",
                         "-I" + sourceFile("include"),
                         "-Wl,--no-as-needed,-soname," + system::fileNameOf(relative),
                         "-o",
                         path(relative),
                         write("source.c", source + "\n")};
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    const Outcome outcome = system::run({arguments, {}, std::chrono::seconds(60)});
    EXPECT_TRUE(outcome.succeeded()) << outcome.errors;
    return path(relative);
}

Outcome Scene::run(const Strings& arguments) const {
    Strings command;
    if (obeyFileModes_ && geteuid() == 0) {
        command = {system::findProgram("setpriv"), "--bounding-set=-all", "--inh-caps=-all"};
    }
    command.insert(command.end(), {"/usr/bin/env", "-i", "-C", path("work")});
    for (const auto& variable : variables_) {
        command.push_back(variable.first + "=" + variable.second);
    }
    command.insert(command.end(), arguments.begin(), arguments.end());
    return system::run({command, {}, std::chrono::seconds(120)});
}

Outcome Scene::tool(Strings arguments) const {
    arguments.insert(arguments.begin(), builtFile("bin/anyfire"));
    return run(arguments);
}

Outcome Scene::client(Strings steps) const {
    steps.insert(steps.begin(), fixtureFile("diagnosis_client"));
    return run(steps);
}

void Scene::apply(const std::string& command) {
    const Outcome outcome = run({"bash", "-c", "set -e\n" + command + "\nenv -0 >&3"});
    ASSERT_TRUE(outcome.succeeded()) << command << "\n" << outcome.errors;
    variables_.clear();
    for (const std::string& entry : system::split(outcome.report, {"\0", 1})) {
        if (const size_t equals = entry.find('='); equals != std::string::npos) {
            set(entry.substr(0, equals), entry.substr(equals + 1));
        }
    }
}

std::string Scene::commandsIn(const std::string& fix) const {
    const Outcome outcome = run(
        {"bash", "-c", "PATH=/nowhere\ncommand_not_found_handle() { echo \"$*\" >&3; }\n" + fix});
    EXPECT_EQ(outcome.errors, "") << fix;
    return std::string(system::trim(outcome.report));
}

void Scene::applyFix(const Strings& fixes, const std::string& start) {
    for (const std::string& fix : fixes) {
        if (const size_t place = fix.find(start); place != std::string::npos) {
            apply(fix.substr(place));
            return;
        }
    }
    FAIL() << "no fix has '" << start << "' in it:\n" << system::join(fixes, "\n");
}

}  // namespace anyfire::test
