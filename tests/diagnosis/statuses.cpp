// The part of scene.hpp that reads the tool's JSON, and asserts things about it.
#include <nlohmann/json.hpp>

#include "scene.hpp"

namespace anyfire::test {
namespace {

using nlohmann::json;

Finding readFinding(const json& object) {
    const std::string certainty = object.at("certainty");
    return {object.at("cause").is_null() ? "" : object.at("cause"),
            certainty == "confirmed" ? Certainty::Confirmed
            : certainty == "likely"  ? Certainty::Likely
                                     : Certainty::Unknown,
            object.at("summary"), object.at("evidence"), object.at("fixes")};
}

void readDetails(const json& object, Status& status) {
    for (const json& warning : object.at("warnings")) {
        status.warnings.push_back(readFinding(warning));
    }
    for (const json& item : object.at("components")) {
        status.components.push_back({item.at("name"), item.at("available"), item.at("path"),
                                     item.at("version"),
                                     item.at("cause").is_null() ? "" : item.at("cause")});
    }
    status.notes = object.at("notes");
}

json parse(const Outcome& outcome) {
    if (!json::accept(outcome.output)) {
        throw std::runtime_error(
            text("the tool {}:\n{}{}", outcome.describeEnd(), outcome.output, outcome.errors));
    }
    return json::parse(outcome.output);
}

Status readStatus(const Outcome& outcome) {
    const json object = parse(outcome);
    const Finding headline = readFinding(object);
    Status status{object.at("backend"), object.at("path"), object.at("available"), headline.cause,
                  headline.certainty,   headline.summary,  headline.evidence,      headline.fixes};
    for (const json& blocker : object.at("blockers")) {
        status.blockers.push_back(readFinding(blocker));
    }
    for (const json& item : object.at("devices")) {
        const std::string kind = item.at("kind");
        status.devices.push_back({item.at("name"), item.at("platform"), item.at("toolkit"),
                                  item.at("compute"),
                                  kind == "cpu"   ? AFP_DEVICE_CPU
                                  : kind == "gpu" ? AFP_DEVICE_GPU
                                                  : AFP_DEVICE_ACCELERATOR,
                                  item.at("memory_bytes"), item.at("compute_units"),
                                  item.at("has_double"), item.at("default")});
    }
    status.hardware = object.at("hardware");
    readDetails(object, status);
    EXPECT_EQ(outcome.code, status.available ? 0 : 1) << "the exit status";
    return status;
}

const Finding* search(const Status& status, const std::string& cause) {
    for (const std::vector<Finding>* findings : {&status.blockers, &status.warnings}) {
        for (const Finding& finding : *findings) {
            if (finding.cause == cause) {
                coveredCauses().insert(cause);
                return &finding;
            }
        }
    }
    return nullptr;
}

testing::AssertionResult holds(bool condition, const Status& status) {
    return testing::AssertionResult(condition) << "\n" << everythingIn(status);
}

}  // namespace

Status Scene::why(const std::string& backend) const {
    return readStatus(tool({"why", backend, "--json"}));
}

Status Scene::whyLibrary(const std::string& file) const {
    return readStatus(tool({"doctor", "--library", path(file), "--json"}));
}

Status Scene::machine() const {
    Status status;
    readDetails(parse(tool({"doctor", "--json"})).at("machine"), status);
    return status;
}

Finding findingOf(const Status& status, const std::string& cause) {
    const Finding* finding = search(status, cause);
    EXPECT_TRUE(holds(finding != nullptr, status)) << "no finding " << cause;
    return finding ? *finding : Finding();
}

bool hasFinding(const Status& status, const std::string& cause) { return search(status, cause); }

std::string everythingIn(const Finding& finding) {
    return text("{} ({}): {}\n  seen: {}\n  fix: {}\n", finding.cause, nameOf(finding.certainty),
                finding.summary, system::join(finding.evidence, "\n  seen: "),
                system::join(finding.fixes, "\n  fix: "));
}

std::string everythingIn(const Status& status) {
    std::string all = text("{}: {}\n", status.backend, status.summary);
    for (const Finding& blocker : status.blockers) {
        all += "blocker " + everythingIn(blocker);
    }
    for (const Finding& warning : status.warnings) {
        all += "warning " + everythingIn(warning);
    }
    for (const Component& part : status.components) {
        all += text("component {} {} {} {}\n", part.name, part.version, part.path, part.cause);
    }
    return all + system::join(status.fixes, "\n") + "\n" + system::join(status.notes, "\n");
}

testing::AssertionResult mentions(const std::string& whole, const std::string& part) {
    return testing::AssertionResult(system::contains(whole, part))
           << "looked for '" << part << "' in:\n"
           << whole;
}

testing::AssertionResult mentions(const Finding& finding, const std::string& part) {
    return mentions(everythingIn(finding), part);
}

testing::AssertionResult mentions(const Status& status, const std::string& part) {
    return mentions(everythingIn(status), part);
}

testing::AssertionResult isAvailable(const Status& status) {
    return holds(status.available, status);
}

testing::AssertionResult isStoppedBy(const Status& status, const std::string& cause) {
    return holds(!status.available && status.cause == cause && hasFinding(status, cause), status);
}

testing::AssertionResult namesCause(const std::string& output, const std::string& cause) {
    if (system::contains(output, cause)) {
        coveredCauses().insert(cause);
    }
    return mentions(output, cause);
}

std::set<std::string>& coveredCauses() {
    static std::set<std::string> causes;
    return causes;
}

}  // namespace anyfire::test
