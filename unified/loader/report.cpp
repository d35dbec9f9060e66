#include "loader/report.hpp"

#include <algorithm>
#include <climits>

namespace anyfire::loader {
namespace {

using Kind = Record::Kind;
using detail::fromC;

/// Takes a record's fields in order. Past the last, they are empty or zero.
class FieldReader {
  public:
    explicit FieldReader(const Strings& fields) : fields_(fields) {}

    size_t left() const { return fields_.size() - next_; }
    std::string string() { return left() > 0 ? fields_[next_++] : std::string(); }

    int64_t number(int64_t most = INT64_MAX) {
        return std::clamp<int64_t>(system::parseInteger(string()).value_or(0), 0, most);
    }

    Strings strings(size_t count) {
        Strings values;
        while (values.size() < count && left() > 0) {
            values.push_back(string());
        }
        return values;
    }

  private:
    const Strings& fields_;
    size_t next_ = 0;
};

Finding readFinding(FieldReader& fields) {
    Finding finding;
    finding.cause = fields.string();
    finding.certainty = static_cast<Certainty>(fields.number(AFP_UNKNOWN));
    finding.summary = fields.string();
    finding.evidence = fields.strings(fields.number());
    finding.fixes = fields.strings(fields.left());
    return finding;
}

Record recordOf(const DeviceInfo& device) {
    return {
        Kind::Device,
        {device.name, device.platform, device.toolkit, device.compute, std::to_string(device.kind),
         std::to_string(device.memoryBytes), std::to_string(device.computeUnits),
         std::to_string(device.hasDouble), std::to_string(device.isDefault)}};
}

DeviceInfo readDevice(FieldReader& fields) {
    return {.name = fields.string(),
            .platform = fields.string(),
            .toolkit = fields.string(),
            .compute = fields.string(),
            .kind = static_cast<afp_device_kind>(fields.number(AFP_DEVICE_ACCELERATOR)),
            .memoryBytes = static_cast<uint64_t>(fields.number()),
            .computeUnits = static_cast<uint32_t>(fields.number(UINT32_MAX)),
            .hasDouble = fields.number() != 0,
            .isDefault = fields.number() != 0};
}

Record recordOf(const Component& component) {
    return {Kind::Component,
            {component.name, std::to_string(component.available), component.path, component.version,
             component.cause}};
}

Component readComponent(FieldReader& fields) {
    return {.name = fields.string(),
            .available = fields.number() != 0,
            .path = fields.string(),
            .version = fields.string(),
            .cause = fields.string()};
}

/// No exception may cross the plugin's frames. Only a lack of memory throws here, and that costs
/// one record.
template <class Make>
void deliver(void* sink, Make make) noexcept {
    try {
        (*static_cast<const RecordSink*>(sink))(make());
    } catch (const std::bad_alloc&) {
    }
}

template <Kind kind>
void deliverText(void* sink, const char* value) {
    deliver(sink, [&] { return Record{kind, {fromC(value)}}; });
}

template <class Item>
void deliverItem(void* sink, const Item* item) {
    deliver(sink, [&] { return recordOf(fromC(*item)); });
}

void deliverFinding(void* sink, const afp_finding* finding) {
    deliver(sink, [&] {
        return loader::recordOf(finding->blocks ? Kind::Blocker : Kind::Warning, fromC(*finding));
    });
}

void deliverStep(void* sink, const char* action, const char* causeIfFatal) {
    deliver(sink, [&] { return Record{Kind::Step, {fromC(action), fromC(causeIfFatal)}}; });
}

std::optional<std::string_view> takeField(std::string_view& bytes) {
    const size_t end = bytes.find('\0');
    if (end == std::string_view::npos) {
        return std::nullopt;
    }
    const std::string_view field = bytes.substr(0, end);
    bytes.remove_prefix(end + 1);
    return field;
}

}  // namespace

Record recordOf(Kind kind, const Finding& finding) {
    Strings fields = {finding.cause, std::to_string(static_cast<int>(finding.certainty)),
                      finding.summary, std::to_string(finding.evidence.size())};
    fields.insert(fields.end(), finding.evidence.begin(), finding.evidence.end());
    fields.insert(fields.end(), finding.fixes.begin(), finding.fixes.end());
    return {kind, std::move(fields)};
}

Record avoidedRecord(const std::string& driver, const Finding& finding) {
    Record record = recordOf(Kind::Avoided, finding);
    record.fields.insert(record.fields.begin(), driver);
    return record;
}

Record finishedRecord(bool usable) { return {Kind::Finished, {std::to_string(usable)}}; }

// A record is its kind and its number of fields, then the fields. Each ends with a zero byte, so
// that paths and logs pass through as the bytes that they are.
std::string encode(const Record& record) {
    std::string bytes =
        static_cast<char>(record.kind) + std::to_string(record.fields.size()) + '\0';
    for (const std::string& field : record.fields) {
        bytes.append(field, 0, field.find('\0')).push_back('\0');
    }
    return bytes;
}

std::vector<Record> decode(std::string_view bytes) {
    std::vector<Record> records;
    for (auto head = takeField(bytes); head && !head->empty(); head = takeField(bytes)) {
        const std::optional<int64_t> count = system::parseInteger(head->substr(1));
        Record record{static_cast<Kind>(head->front())};
        for (int64_t i = 0; i < count.value_or(0); ++i) {
            const auto field = takeField(bytes);
            if (!field) {
                return records;
            }
            record.fields.emplace_back(*field);
        }
        records.push_back(std::move(record));
    }
    return records;
}

afp_report callbacksFor(const RecordSink& sink) {
    return {.size = sizeof(afp_report),
            .context = const_cast<RecordSink*>(&sink),
            .finding = deliverFinding,
            .device = deliverItem<afp_device_info>,
            .component = deliverItem<afp_component>,
            .note = deliverText<Kind::Note>,
            .driver = deliverText<Kind::Driver>,
            .depends_on_file = deliverText<Kind::File>,
            .depends_on_variable = deliverText<Kind::Variable>,
            .step = deliverStep,
            .hardware = deliverText<Kind::Hardware>};
}

void Report::add(const Record& record) {
    FieldReader fields(record.fields);
    switch (record.kind) {
        case Kind::Blocker: blockers.push_back(readFinding(fields)); break;
        case Kind::Warning: warnings.push_back(readFinding(fields)); break;
        case Kind::Device: devices.push_back(readDevice(fields)); break;
        case Kind::Component: components.push_back(readComponent(fields)); break;
        case Kind::Avoided: avoided.push_back({fields.string(), readFinding(fields)}); break;
        case Kind::Note: notes.push_back(fields.string()); break;
        case Kind::Hardware: system::addOnce(hardware, fields.string()); break;
        case Kind::Driver: system::addOnce(drivers, fields.string()); break;
        case Kind::File: system::addOnce(files, fields.string()); break;
        case Kind::Variable: system::addOnce(variables, fields.string()); break;
        case Kind::Frame: system::addOnce(stack, fields.string()); break;
        case Kind::LoadError: loadError = fields.string(); break;
        case Kind::Trial: triedDevice = static_cast<int>(fields.number(INT_MAX)); break;
        case Kind::Started: started = true; break;
        case Kind::Surveyed: surveyed = true; break;
        case Kind::Step:
            lastStep = fields.string();
            causeIfFatal = fields.string();
            break;
        case Kind::Finished:
            finished = true;
            usable = fields.number() != 0;
            break;
        default: return;
    }
    transcript += encode(record);
}

void Report::addEncoded(std::string_view bytes) {
    for (const Record& record : decode(bytes)) {
        add(record);
    }
}

void Report::fail(const Finding& finding) {
    add(recordOf(Kind::Blocker, finding));
    add(finishedRecord(false));
}

RecordSink Report::sink() {
    return [this](const Record& record) { add(record); };
}

Strings Report::avoidedPaths() const {
    Strings paths;
    for (const AvoidedDriver& driver : avoided) {
        paths.push_back(driver.path);
    }
    return paths;
}

int defaultDevice(const std::vector<DeviceInfo>& devices) {
    const auto found = std::find_if(devices.begin(), devices.end(),
                                    [](const DeviceInfo& device) { return device.isDefault; });
    return found == devices.end() ? 0 : static_cast<int>(found - devices.begin());
}

}  // namespace anyfire::loader
