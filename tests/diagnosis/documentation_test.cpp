// Keeps the manual in step with the code, and the tests in step with the manual.
#include <cstdio>
#include <filesystem>

#include "scripted_scene.hpp"

namespace anyfire::test {
namespace {

using Words = std::set<std::string>;

#ifdef EVERY_PLUGIN_IS_BUILT
constexpr bool everyPluginIsBuilt = true;
#else
constexpr bool everyPluginIsBuilt = false;
#endif

constexpr const char* lettersOfCauses = "abcdefghijklmnopqrstuvwxyz-";

/// Each run of `letters` that lies between `before` and `after`.
Words wordsBetween(const std::string& whole, const std::string& before, const char* letters,
                   const std::string& after) {
    Words words;
    for (size_t at = whole.find(before); at != std::string::npos; at = whole.find(before, at + 1)) {
        const size_t start = at + before.size();
        const size_t end = whole.find_first_not_of(letters, start);
        if (end != start && end != std::string::npos &&
            whole.compare(end, after.size(), after) == 0) {
            words.insert(whole.substr(start, end - start));
        }
    }
    return words;
}

std::string page(const std::string& name) {
    return system::readFile(sourceFile("docs/" + name)).value();
}

Words documentedCauses() {
    return wordsBetween(page("troubleshooting.md"), "\n| `", lettersOfCauses, "` |");
}

std::string allSources() {
    std::string sources;
    for (const char* folder : {"backends", "system", "unified"}) {
        for (const auto& entry :
             std::filesystem::recursive_directory_iterator(sourceFile(folder))) {
            sources += system::readFile(entry.path()).value_or("");
        }
    }
    return sources;
}

class Coverage : public testing::Environment {
    void TearDown() override {
        const testing::UnitTest& run = *testing::UnitTest::GetInstance();
        if (run.test_to_run_count() != run.total_test_count()) {
            return;
        }
        const Words causes = documentedCauses();
        Strings missing;
        for (const std::string& cause : causes) {
            if (!coveredCauses().contains(cause)) {
                missing.push_back(cause);
            }
        }
        std::printf("%zu of the %zu causes in docs/troubleshooting.md are covered. %s\n",
                    causes.size() - missing.size(), causes.size(),
                    system::join(missing, " ").c_str());
        if (everyPluginIsBuilt && run.skipped_test_count() == 0) {
            EXPECT_EQ(missing, Strings());
        }
    }
};

const testing::Environment* const coverage = testing::AddGlobalTestEnvironment(new Coverage);

class Documentation : public ScriptedScene {};

TEST_F(Documentation, EachCauseHasARowAndEachRowACause) {
    const std::string sources = allSources();
    Words documented = documentedCauses();
    for (const std::string& cause : wordsBetween(sources, "cause = \"", lettersOfCauses, "\"")) {
        EXPECT_TRUE(documented.contains(cause)) << cause << " needs a row";
    }
    documented.erase("locale-breaks-kernels");  // It is prevented, and so never reported.
    for (const std::string& cause : documented) {
        EXPECT_TRUE(system::contains(sources, "\"" + cause + "\""))
            << cause << " is never reported";
    }
}

TEST_F(Documentation, EachOfOurVariablesIsListed) {
    const std::string manual = page("backends.md");
    const Words names =
        wordsBetween(allSources(), "\"ANYFIRE_", "ABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789", "\"");
    ASSERT_TRUE(names.contains("BACKEND"));
    for (const std::string& name : names) {
        EXPECT_TRUE(system::contains(manual, "`ANYFIRE_" + name + "`")) << "ANYFIRE_" << name;
    }
}

TEST_F(Documentation, EachFieldOfTheJsonIsListed) {
    const std::string manual = page("backends.md");
    const Words fields =
        wordsBetween(tool({"doctor", "--json"}).output, "\"", "abcdefghijklmnopqrstuvwxyz_", "\":");
    ASSERT_TRUE(fields.contains("blockers"));
    for (const std::string& field : fields) {
        EXPECT_TRUE(system::contains(manual, "`" + field + "`")) << field;
    }
}

}  // namespace
}  // namespace anyfire::test
