#include "json_output.hpp"

#include <af/util.h>

#include <cstdio>
#include <nlohmann/json.hpp>

namespace anyfire::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr int schemaVersion = 1;

Json causeOrNull(const std::string& cause) { return cause.empty() ? Json() : Json(cause); }

Json toJson(const Status& status);

Json toJson(const Finding& finding) {
    return {{"cause", finding.cause},
            {"certainty", nameOf(finding.certainty)},
            {"summary", finding.summary},
            {"evidence", finding.evidence},
            {"fixes", finding.fixes}};
}

Json toJson(const DeviceInfo& device) {
    constexpr const char* kinds[] = {"cpu", "gpu", "accelerator"};
    return {{"name", device.name},
            {"kind", kinds[device.kind]},
            {"platform", device.platform},
            {"toolkit", device.toolkit},
            {"compute", device.compute},
            {"memory_bytes", device.memoryBytes},
            {"compute_units", device.computeUnits},
            {"has_double", device.hasDouble},
            {"default", device.isDefault}};
}

Json toJson(const Component& component) {
    return {{"name", component.name},
            {"available", component.available},
            {"version", component.version},
            {"path", component.path},
            {"cause", causeOrNull(component.cause)}};
}

template <class Item>
Json listOf(const std::vector<Item>& items) {
    Json list = Json::array();
    for (const Item& item : items) {
        list.push_back(toJson(item));
    }
    return list;
}

Json toJson(const Status& status) {
    return {{"backend", status.backend},
            {"available", status.available},
            {"cause", causeOrNull(status.cause)},
            {"certainty", nameOf(status.certainty)},
            {"summary", status.summary},
            {"evidence", status.evidence},
            {"fixes", status.fixes},
            {"blockers", listOf(status.blockers)},
            {"warnings", listOf(status.warnings)},
            {"devices", listOf(status.devices)},
            {"components", listOf(status.components)},
            {"hardware", status.hardware},
            {"path", status.path},
            {"notes", status.notes}};
}

Json briefly(const std::vector<Status>& statuses) {
    Json list = Json::array();
    for (const Status& status : statuses) {
        list.push_back({{"backend", status.backend},
                        {"available", status.available},
                        {"cause", causeOrNull(status.cause)}});
    }
    return list;
}

Json toJson(const Selection& selection) {
    constexpr const char* rules[] = {"thread", "process", "environment", "linked", "automatic"};
    return {{"backend", selection.name},
            {"device", selection.device},
            {"rule", rules[selection.rule]},
            {"skipped", briefly(selection.skipped)}};
}

void print(const Json& document) {
    std::puts(document.dump(2, ' ', false, Json::error_handler_t::replace).c_str());
}

}  // namespace

void printJson(const Status& status) { print(toJson(status)); }

void printJson(const Overview& overview) {
    Json document = {
        {"schema", schemaVersion},
        {"version", af_get_revision()},
        {"backends", listOf(overview.backends)},
        {"selection", overview.selection ? toJson(*overview.selection) : Json()},
        {"selection_error", overview.selection ? Json() : Json(overview.selectionError)}};
    if (const std::optional<Status>& machine = overview.machine) {
        document["machine"] = {{"summary", machine->summary},
                               {"components", listOf(machine->components)},
                               {"warnings", listOf(machine->warnings)},
                               {"notes", machine->notes}};
        document["required"] = briefly(overview.required);
    }
    print(document);
}

}  // namespace anyfire::cli
