#include "fuzzer.hpp"
#include "loader/findings.hpp"
#include "loader/verdicts.hpp"

namespace anyfire::fuzz {
namespace {

using loader::Record;

const std::string key = "key";
constexpr int64_t now = 1000;

loader::Report sample() {
    const Finding finding{"driver-crashed", Certainty::Likely, "it died", {"a", "b"}, {"mend it"}};
    loader::Report report;
    report.add({Record::Kind::Device, {"GPU", "p", "t", "9.0", "1", "1024", "8", "1", "1"}});
    report.add({Record::Kind::Component, {"NVRTC", "1", "/lib", "13", ""}});
    report.add({Record::Kind::Trial, {"0"}});
    report.add(loader::recordOf(Record::Kind::Blocker, finding));
    report.add(loader::avoidedRecord("/lib/driver.so", finding));
    report.add(loader::finishedRecord(true));
    return report;
}

}  // namespace

std::vector<std::string> seeds() {
    const std::string file = loader::encodeVerdict(key, sample(), now);
    require(loader::decodeVerdict(file, key, now + 59).has_value(), "a verdict comes back");
    require(!loader::decodeVerdict(file, key, now + 61), "a crash is forgotten after a minute");
    require(!loader::decodeVerdict(file, "other", now), "a verdict has one key");
    return {file, sample().transcript};
}

void feed(std::string_view bytes) {
    if (const auto verdict = loader::decodeVerdict(bytes, key, now)) {
        require(verdict->transcript == sample().transcript, "a damaged verdict is refused");
    }
    // The probe's pipe carries the same records, with no checksum.
    loader::Report report;
    report.addEncoded(bytes);
    loader::Report again;
    again.addEncoded(report.transcript);
    require(again.transcript == report.transcript, "records come back as they were written");
    const std::string message = loader::errorTextOf({loader::statusOf("cuda", "", report)});
    require(message.size() <= loader::errorTextBytes, "the error's text fits");
    for (const std::string& line : system::split(message, "\n")) {
        require(system::printable(line) == line, "the error's text is whole characters");
    }
}

}  // namespace anyfire::fuzz
